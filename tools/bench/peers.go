//go:build unix

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// peer is another tool that reads the same logs.
type peer struct{ name, npmPackage, version string }

var (
	ccusage  = peer{"ccusage", "@ccusage/ccusage-linux-x64", "20.0.24"}
	tokscale = peer{"tokscale", "@tokscale/cli-linux-x64-gnu", "4.17.0"}
)

func (b *bench) getPeerDir(p peer) string {
	return filepath.Join(b.workDir, "peers", p.name+"-"+p.version)
}

func (b *bench) getPeerProgram(p peer) string {
	return filepath.Join(b.getPeerDir(p), "package/bin", p.name)
}

func (b *bench) installPeer(p peer) error {
	if _, err := exec.LookPath(b.getPeerProgram(p)); err == nil {
		return nil
	}
	dir := b.getPeerDir(p)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if b.tarballDir == "" {
		if err := runSetupCommand("npm", "pack", p.npmPackage+"@"+p.version, "--pack-destination", dir); err != nil {
			return err
		}
	}
	tarball := strings.NewReplacer("@", "", "/", "-").Replace(p.npmPackage) + "-" + p.version + ".tgz"
	if err := runSetupCommand("tar", "-xzf", filepath.Join(cmp.Or(b.tarballDir, dir), tarball), "-C", dir); err != nil {
		return err
	}
	return os.Chmod(b.getPeerProgram(p), 0o755)
}

// findUnshare returns the command prefix that disables the network, or nil if this system does not allow it.
func findUnshare() []string {
	path, err := exec.LookPath("unshare")
	if err != nil || runSetupCommand(path, "-n", "true") != nil {
		return nil
	}
	return []string{path, "-n"}
}

func (b *bench) describePeerNetwork() string {
	if b.unshareCommand == nil {
		return "in their offline modes (`unshare -n` is not available)"
	}
	return "without a network"
}

// newPeerJob runs a peer in a scratch home that links to the logs of in, so that
// it writes no cache among them. Each run starts without a cache.
func (b *bench) newPeerJob(p peer, in input, args ...string) *job {
	home := b.joinScratch(p.name + "-home")
	argv := slices.Concat(b.unshareCommand, []string{b.getPeerProgram(p)}, args)
	return &job{commands: [][]string{argv}, homeDir: home, setUp: func() error {
		err := cmp.Or(os.RemoveAll(home), os.MkdirAll(filepath.Join(home, ".local/share"), 0o755))
		for _, root := range []string{".claude", ".codex", ".gemini", ".pi", ".local/share/opencode"} {
			if _, statErr := os.Stat(filepath.Join(in.homeDir, root)); statErr == nil {
				err = cmp.Or(err, os.Symlink(filepath.Join(in.homeDir, root), filepath.Join(home, root)))
			}
		}
		return err
	}}
}

// newCcusageJob runs the daily report of source, or of all sources if source is "".
func (b *bench) newCcusageJob(in input, source string) *job {
	return b.newPeerJob(ccusage, in, strings.Fields(source+" daily --json --offline")...)
}

func (b *bench) newTokscaleJob(in input) *job {
	j := b.newPeerJob(tokscale, in, "models", "--json", "--no-spinner")
	j.env = []string{"TOKSCALE_PRICING_CACHE_ONLY=1"}
	return j
}
