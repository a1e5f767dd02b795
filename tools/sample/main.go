// Command sample generates a home directory of agent logs, and prints its expected totals as JSON.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/sample"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sample:", err)
		os.Exit(1)
	}
}

func run() error {
	var options sample.Options
	outputDir := pflag.String("out", "", "the `directory` to write; an earlier sample in it is replaced")
	pflag.StringVar(&options.Shape, "shape", "demo", "one of "+strings.Join(sample.ListShapes(), ", "))
	pflag.Uint64Var(&options.Seed, "seed", 1, "the seed of the random number generator")
	pflag.Func("size", "the approximate `size`, such as 2GB (default: depends on --shape)", func(value string) (err error) {
		options.Bytes, err = sample.ParseSize(value)
		return err
	})
	pflag.IntVar(&options.Calls, "calls", 0, "the exact number of model calls, or of commands for the rtk shape; overrides --size")
	pflag.IntVar(&options.Days, "days", 0, "the number of days (default: depends on --shape)")
	pflag.TimeVar(&options.End, "end", time.Time{}, []string{time.DateOnly}, "the last `day`, in UTC (default: today until now, in local time)")
	pflag.Parse()
	if *outputDir == "" || pflag.NArg() > 0 {
		return errors.New("usage: sample --out DIRECTORY [flags]; see --help")
	}
	if options.End.IsZero() {
		options.Now = time.Now().Truncate(time.Second)
		options.End = options.Now
	}
	expected, err := sample.Generate(*outputDir, options)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(expected)
}
