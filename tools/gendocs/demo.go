package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/ingestcmd"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/internal/sample"
)

// demoNow is the morning after the last complete week of the demo.
var demoNow = time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)

// demoLake is a lake of generated logs, with its own configuration, in a temporary directory.
type demoLake struct{ directory string }

func newDemo(ctx context.Context) (*demoLake, error) {
	directory, err := os.MkdirTemp("", "tokenlake-gendocs")
	if err != nil {
		return nil, err
	}
	demo := &demoLake{directory}
	if err := os.WriteFile(demo.join("config.toml"), []byte("time_zone = \"UTC\"\nhost = \"demo\"\n"), 0o600); err != nil {
		return nil, err
	}
	if _, err := sample.Generate(demo.join("home"), sample.Options{Shape: "demo", Seed: 1, End: time.Date(2026, 12, 20, 0, 0, 0, 0, time.UTC)}); err != nil {
		return nil, err
	}
	_, err = demo.runIngest(ctx)
	return demo, err
}

func (d *demoLake) join(name string) string { return filepath.Join(d.directory, name) }

func (d *demoLake) runIngest(ctx context.Context, args ...string) ([]byte, error) {
	return d.runProgram(ctx, ingestcmd.Program, append(args, "--home", d.join("home")))
}

func (d *demoLake) runReport(ctx context.Context, args ...string) ([]byte, error) {
	return d.runProgram(ctx, reportcmd.Program, args)
}

func (d *demoLake) runProgram(ctx context.Context, program cli.Program, args []string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	args = append([]string{"--lake", d.join("lake"), "--config", d.join("config.toml")}, args...)
	streams := cli.Streams{In: strings.NewReader(""), Out: &stdout, Err: &stderr}
	code := program.WithClock(func() time.Time { return demoNow }).Execute(ctx, args, streams)
	if code != cli.ExitSuccess && code != cli.ExitWarnings {
		return nil, fmt.Errorf("%s %q exited with %d: %s", program.Name, args, code, &stderr)
	}
	return stdout.Bytes(), nil
}
