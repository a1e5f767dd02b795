package reportcmd

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// filterFlags select what a report covers.
type filterFlags struct {
	since, until                     string
	sources, models, projects, users []string
}

func (f *filterFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.since, "since", "", "from this `WHEN`: a date, or a span back from now such as 7d or 12h")
	flags.StringVar(&f.until, "until", "", "up to this `WHEN`; a date is included")
	flags.StringSliceVar(&f.sources, "source", nil, "only these `SOURCES`, such as claude,codex")
	flags.StringSliceVar(&f.models, "model", nil, "only these `MODELS`: a whole name, or else part of one")
	flags.StringSliceVar(&f.users, "user", nil, "in a team's lake, only these `USERS`")
	flags.StringArrayVar(&f.projects, "project", nil, "only this `PROJECT`: a repository's name or a path within it; . is here")
}

func (f *filterFlags) resolve(ctx context.Context, db *warehouse.DB) (filter warehouse.Filter, err error) {
	filter.Sources, filter.Users = f.sources, f.users
	if members := db.ListUsers(); members != nil {
		for _, user := range f.users {
			if !slices.Contains(members, user) {
				return filter, cli.NewUsageError("unknown user %q: choose from %s", user, strings.Join(members, ", "))
			}
		}
	}
	if err := cli.NormalizeNames("source", f.sources, registry.ListNames()); err != nil {
		return filter, err
	}
	if filter.Since, err = cli.ParseSince(f.since, db.Now); err != nil {
		return filter, err
	}
	if filter.Until, err = cli.ParseUntil(f.until, db.Now); err != nil {
		return filter, err
	}
	if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
		return filter, cli.NewUsageError("--since %s is after --until %s", f.since, f.until)
	}
	for _, project := range f.projects {
		if project, err = resolveProject(project); err != nil {
			return filter, err
		}
		filter.Projects = append(filter.Projects, project)
	}
	filter.Models, err = resolveModels(ctx, db.NewSession(warehouse.Filter{}), f.models)
	return filter, err
}

// resolveProject makes a relative path absolute, as the agents log it. A bare name is unchanged.
func resolveProject(project string) (string, error) {
	if first, _, _ := strings.Cut(filepath.ToSlash(project), "/"); first != "." && first != ".." {
		return config.ExpandHome(project), nil
	}
	path, err := filepath.Abs(project)
	resolved, _ := filepath.EvalSymlinks(path) // a deleted directory is still a project
	return cmp.Or(resolved, path), err
}

// resolveModels returns the logged model names that match names.
func resolveModels(ctx context.Context, session *warehouse.Session, names []string) ([]string, error) {
	var models []string
	for _, name := range names {
		matches, err := warehouse.QueryRows[struct {
			Model string `db:"logged_model"`
		}](ctx, session, "filters/models", struct{ Name string }{strings.ToLower(strings.TrimSpace(name))})
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			models = append(models, name) // selects nothing, and the report says so
		}
		for _, match := range matches {
			models = append(models, match.Model)
		}
	}
	slices.Sort(models)
	return slices.Compact(models), nil
}
