//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/internal/sample"
)

// Generated logs end on a Sunday, so that their last week is complete.
const (
	lastMonday = "2026-12-21"
	lastDay    = "2026-12-27"
)

// input is a home directory and the location of its lake.
type input struct {
	homeDir, lakeDir string
	ccusageSource    string                 // set by mirrorHome; "" for all sources
	expected         *sample.ExpectedTotals // nil unless the logs are generated
}

func (in input) String() string {
	size := measureTree(in.homeDir)
	return fmt.Sprintf("%s in %s files", formatBytes(size.sizeBytes), formatCount(size.fileCount))
}

// mirrorHome returns a scratch home with the Claude Code and Codex logs of homeDir.
// The benchmark renames files only there, and no peer sees the other files of homeDir.
func (b *bench) mirrorHome(homeDir, name string) (input, error) {
	in := input{homeDir: b.joinScratch(name), lakeDir: b.joinScratch("lake-" + name)}
	var sources []string
	for source, root := range map[string]string{"claude": ".claude/projects", "codex": ".codex/sessions"} {
		dir, err := filepath.EvalSymlinks(filepath.Join(homeDir, root))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			err = linkFiles(filepath.Join(in.homeDir, root), dir, func(fs.FileInfo) bool { return true })
		}
		if err != nil {
			return in, err
		}
		sources = append(sources, source)
	}
	if len(sources) == 0 {
		return in, errors.New("neither .claude/projects nor .codex/sessions exists")
	} else if len(sources) == 1 {
		in.ccusageSource = sources[0]
	}
	if expected, err := sample.LoadExpectedTotals(homeDir); err == nil {
		in.expected = &expected
	}
	return in, nil
}

// linkFiles creates hard links below targetDir to the selected files of sourceDir, or copies across file systems.
func linkFiles(targetDir, sourceDir string, isSelected func(fs.FileInfo) bool) error {
	return walkFiles(sourceDir, func(path string, info fs.FileInfo) error {
		if !isSelected(info) {
			return nil
		}
		target := filepath.Join(targetDir, strings.TrimPrefix(path, sourceDir))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil || os.Link(path, target) == nil {
			return err
		}
		return runSetupCommand("cp", "-p", path, target)
	})
}

func (b *bench) generateBySize(shape string, sizeBytes int64) (input, error) {
	return b.generateHome(shape, "--size", strconv.FormatInt(sizeBytes, 10))
}

// generateByCalls scales callCount, which applies to defaultSizeBytes, to b.sizeBytes.
func (b *bench) generateByCalls(shape string, callCount float64) (input, error) {
	return b.generateHome(shape, "--calls", strconv.Itoa(max(1, int(callCount*float64(b.sizeBytes)/defaultSizeBytes))))
}

// generateHome reuses a home that the same build of the generator wrote. The generator
// is a separate process, so that its memory does not count toward later measurements.
func (b *bench) generateHome(shape string, flags ...string) (input, error) {
	generator := b.joinScratch("sample")
	if err := b.buildGenerator(generator); err != nil {
		return input{}, err
	}
	name := shape + strings.ReplaceAll(strings.Join(flags, "-"), "--", "-")
	in := input{homeDir: filepath.Join(b.workDir, "inputs", name), lakeDir: b.joinScratch("lake-" + name)}
	idPath := in.homeDir + ".generator"
	storedID, _ := os.ReadFile(idPath) // absent on the first run
	if _, err := sample.LoadExpectedTotals(in.homeDir); err != nil || string(storedID) != b.generatorID {
		fmt.Fprintln(os.Stderr, "generating", name)
		if err := runSetupCommand(append([]string{generator, "--out", in.homeDir, "--shape", shape, "--end", lastDay}, flags...)...); err != nil {
			return in, err
		}
	}
	expected, err := sample.LoadExpectedTotals(in.homeDir)
	in.expected = &expected
	return in, cmp.Or(err, os.WriteFile(idPath, []byte(b.generatorID), 0o644))
}

func (b *bench) buildGenerator(path string) error {
	if b.generatorID != "" {
		return nil
	}
	if err := runSetupCommand("go", "build", "-trimpath", "-buildvcs=false", "-o", path, "github.com/tokenlake/tokenlake/tools/sample"); err != nil {
		return err
	}
	id, err := exec.Command("go", "tool", "buildid", path).Output()
	b.generatorID = string(id)
	return err
}

// walkFiles calls visit for each regular file at or below root.
func walkFiles(root string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		return visit(path, info)
	})
}

type treeSize struct{ fileCount, sizeBytes int64 }

func measureTree(root string) (size treeSize) {
	_ = walkFiles(root, func(_ string, info fs.FileInfo) error { // a failed ingest has already been reported
		size.fileCount, size.sizeBytes = size.fileCount+1, size.sizeBytes+info.Size()
		return nil
	})
	return size
}

// formatLakeSize returns the size of the lake with its state, and its share of the logs' size.
func formatLakeSize(in input) string {
	sizeBytes := measureTree(in.lakeDir).sizeBytes
	return fmt.Sprintf("%s, %.2f%%", formatBytes(sizeBytes), 100*float64(sizeBytes)/float64(measureTree(in.homeDir).sizeBytes))
}

// newReadJob reads and discards every file of in on all cores, which is a lower bound for any tool's first run.
func newReadJob(in input) *job {
	buffers := make(chan []byte, runtime.NumCPU())
	for range cap(buffers) {
		buffers <- make([]byte, 256<<10)
	}
	return &job{function: func() error {
		var readers errgroup.Group
		err := walkFiles(in.homeDir, func(path string, _ fs.FileInfo) error {
			buffer := <-buffers
			readers.Go(func() error {
				defer func() { buffers <- buffer }()
				return readFile(path, buffer)
			})
			return nil
		})
		return cmp.Or(readers.Wait(), err)
	}}
}

func readFile(path string, buffer []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		if _, err := file.Read(buffer); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}
