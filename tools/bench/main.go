//go:build unix

// Command bench times tokenlake's commands and other tools as complete processes, on
// given or generated logs, and prints the results as Markdown. Run it within the repository.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/sample"
)

// bench holds the settings and state of one run.
type bench struct {
	binDir, workDir string // absolute
	tarballDir      string
	homeDirs        []string
	sizeBytes       int64
	runCount        int

	unshareCommand []string // runs a peer without a network; nil if that is unavailable
	generatorID    string   // the generator's build id, once it has been built
	failureCount   int
}

type suite struct {
	name string
	run  func(*bench) error
}

var suites = []suite{
	{"core", (*bench).runCore}, {"shapes", (*bench).runShapes}, {"sources", (*bench).runSources},
	{"commands", (*bench).runCommands}, {"scale", (*bench).runScale},
}

const defaultSizeBytes = 1e9

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{sizeBytes: defaultSizeBytes}
	pflag.StringVar(&b.binDir, "bin", "bin", "the `directory` of the ingest and report commands")
	pflag.StringVar(&b.workDir, "work", ".cache/bench", "the `directory` for peers and generated logs, which are kept, and for lakes")
	pflag.StringVar(&b.tarballDir, "peers", "", "the `directory` of the peers' npm tarballs (default: fetch them with npm pack)")
	pflag.StringArrayVar(&b.homeDirs, "home", nil, "a home `directory` with Claude Code or Codex logs for the core suite; repeatable (default: generated logs)")
	pflag.IntVar(&b.runCount, "runs", 5, "the number of timed runs of each command, after one warm-up run")
	pflag.Func("size", "the `size` of generated logs; call counts scale with it (default 1GB)", func(value string) (err error) {
		b.sizeBytes, err = sample.ParseSize(value)
		return err
	})
	suiteNames := pflag.StringSlice("suite", []string{"core"}, "`names` from core, shapes, sources, commands and scale, or all")
	pflag.Parse()
	if b.runCount < 1 || pflag.NArg() > 0 {
		return errors.New("usage: bench [flags], with --runs of at least 1; see --help")
	}
	selected, err := selectSuites(*suiteNames)
	if err != nil {
		return err
	}
	if err := b.setUp(); err != nil {
		return err
	}

	fmt.Printf("# Benchmark\n\n%s/%s, %d cores. Median wall time of %d interleaved runs with a warm file cache, and the highest peak memory. Peers run %s.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.runCount, b.describePeerNetwork())
	for _, s := range selected {
		if err := s.run(b); err != nil {
			return fmt.Errorf("suite %s: %w", s.name, err)
		}
	}
	if b.failureCount > 0 {
		return fmt.Errorf("%d commands or checks failed: see above", b.failureCount)
	}
	return nil
}

func selectSuites(names []string) ([]suite, error) {
	if slices.Contains(names, "all") {
		return suites, nil
	}
	var selected []suite
	for _, name := range names {
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown suite %q: see --help", name)
		}
		selected = append(selected, suites[i])
	}
	return selected, nil
}

func (b *bench) setUp() (err error) {
	for _, path := range []*string{&b.binDir, &b.workDir} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(b.joinScratch("")); err != nil {
		return err
	}
	for _, p := range []peer{ccusage, tokscale} {
		if err := b.installPeer(p); err != nil {
			b.reportFailure("install "+p.name, err)
		}
	}
	b.unshareCommand = findUnshare()
	return os.MkdirAll(b.joinScratch("home"), 0o755)
}

// joinScratch returns a path that the next run deletes.
func (b *bench) joinScratch(name string) string { return filepath.Join(b.workDir, "scratch", name) }

// reportFailure prints and counts an error that does not stop the run.
func (b *bench) reportFailure(operation string, err error) {
	b.failureCount++
	fmt.Fprintf(os.Stderr, "failed: %s: %s\n", operation, strings.TrimSpace(err.Error()))
}
