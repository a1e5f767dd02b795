package ingestcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
)

// discoveryFlags holds the values of --home, --source and --path.
type discoveryFlags struct {
	homes, sources, paths []string
}

func (f *discoveryFlags) addDiscoveryFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.homes, "home", nil, "read this home `DIR` instead of yours, ignoring the agents' environment variables; repeatable")
	flags.StringSliceVar(&f.sources, "source", nil, "only these `SOURCES`: "+strings.Join(registry.ListNames(), ", "))
	flags.StringArrayVar(&f.paths, "path", nil, "also read a file or directory, given as `SOURCE=PATH`; repeatable")
}

// rejectSourceFilters returns a usage error if --source or --path is set, for a command that always copies the entire lake.
func (f *discoveryFlags) rejectSourceFilters(commandName string) error {
	if len(f.sources)+len(f.paths) > 0 {
		return cli.NewUsageError("%s copies every source in the lake, so it takes neither --source nor --path", commandName)
	}
	return nil
}

func (f *discoveryFlags) buildDiscoveryOptions(cfg *config.Config) (options ingest.DiscoveryOptions, err error) {
	if err := cli.NormalizeNames("source", f.sources, registry.ListNames()); err != nil {
		return options, err
	}
	for _, adapter := range registry.Adapters {
		if len(f.sources) == 0 || slices.Contains(f.sources, adapter.Describe().Name) {
			options.Adapters = append(options.Adapters, adapter)
		}
	}
	if options.Homes, err = f.resolveHomes(); err != nil {
		return options, err
	}
	options.Paths = map[string][]string{}
	for name, paths := range cfg.Paths {
		if !slices.Contains(registry.ListNames(), name) {
			return options, fmt.Errorf("the config's [paths] names the unknown source %q: choose from %s", name, strings.Join(registry.ListNames(), ", "))
		}
		if len(f.homes) == 0 { // --home reads that home only
			options.Paths[name] = paths
		}
	}
	for _, value := range f.paths {
		name, path, err := parsePathFlag(value)
		if err != nil {
			return options, err
		}
		options.Paths[name] = append(options.Paths[name], path)
	}
	return options, nil
}

func (f *discoveryFlags) resolveHomes() ([]source.Env, error) {
	if len(f.homes) == 0 {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, cli.NewUsageError("%w: pass --home DIR", err)
		}
		return []source.Env{{Home: home}}, nil
	}
	var homes []source.Env
	for _, value := range f.homes {
		home, err := resolvePath(value)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(home); err != nil || !info.IsDir() {
			return nil, cli.NewUsageError("--home %s is not a directory", value)
		}
		homes = append(homes, source.Env{Home: home, Isolated: true})
	}
	return homes, nil
}

// parsePathFlag returns the source name and absolute path in a value of --path.
func parsePathFlag(value string) (sourceName, path string, err error) {
	sourceName, path, _ = strings.Cut(value, "=")
	if path == "" {
		return "", "", cli.NewUsageError("--path is %q: expected SOURCE=PATH, such as claude=/backup/projects", value)
	}
	names := []string{sourceName}
	if err := cli.NormalizeNames("source", names, registry.ListNames()); err != nil {
		return "", "", err
	}
	path, err = resolvePath(path)
	return names[0], path, err
}

// resolvePath expands a leading ~ in path and makes it absolute.
func resolvePath(path string) (string, error) { return filepath.Abs(config.ExpandHome(path)) }
