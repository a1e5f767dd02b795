package project

import (
	"regexp"
	"slices"
	"strings"
)

// compileSelectors returns a pattern that matches the paths in or below any of selectors. A selector is an absolute
// path, or one or more complete directory names, and * stands for any part of one name. RE2 and Java accept the pattern too.
func compileSelectors(selectors []string) *regexp.Regexp {
	const separator = `[/\\]`
	var alternatives []string
	for _, selector := range selectors {
		selector = toSlash(strings.ToValidUTF8(selector, "\uFFFD"))
		prefix := `(?i)(?:^|` + separator + `)`
		if hasDrive(selector) { // Windows ignores letter case
			prefix = `(?i)^`
		} else if strings.HasPrefix(selector, "/") {
			prefix = `^`
		}
		literal := regexp.QuoteMeta(strings.TrimRight(selector, "/"))
		alternatives = append(alternatives, `(?:`+prefix+strings.NewReplacer("/", separator, `\*`, `[^/\\]*`).Replace(literal)+`)`)
	}
	return regexp.MustCompile(`(?:` + strings.Join(alternatives, "|") + `)(?:` + separator + `|$)`)
}

type rule struct {
	pattern *regexp.Regexp
	target  Project
}

func (p Project) matches(pattern *regexp.Regexp) bool {
	return p.Label != "" && pattern.MatchString(p.Label) || p.Remote != "" && pattern.MatchString(p.Remote)
}

// applyRules returns the target of the first rule that matches directory or its project p, or else p.
func (m *Map) applyRules(directory string, p Project) Project {
	for _, r := range m.rules {
		if r.pattern.MatchString(directory) || p.matches(r.pattern) {
			return r.target
		}
	}
	return p
}

// findTarget returns the only project whose path, remote or name is name, or else a new one.
func (m *Map) findTarget(name string) Project {
	var targets []Project
	for _, p := range m.projects {
		if (p.Label == name || p.Remote == name || strings.EqualFold(GetName(p.Label), name)) && !slices.Contains(targets, p) {
			targets = append(targets, p)
		}
	}
	if len(targets) == 1 {
		return targets[0]
	}
	return Project{Label: name}
}

// Selection is the condition that a project or a logged directory satisfies if it is selected.
type Selection struct {
	Pattern string   // also matches directories that were not observed
	Members []string // the selected projects and directories that Pattern does not match
}

// Select returns the complete projects that have a directory, a label or a remote that matches one of selectors,
// and those that contain one of the selectors that are paths.
func (m *Map) Select(selectors []string) Selection {
	pattern, isSelected := compileSelectors(selectors), map[string]bool{}
	for _, selector := range selectors {
		for _, p := range m.listContainingProjects(selector) {
			isSelected[p.Label] = true
		}
	}
	for _, a := range m.Assignments {
		if slices.ContainsFunc([]string{a.Directory, a.Project, a.Repository}, pattern.MatchString) {
			isSelected[a.Project] = true
		}
	}
	members := []string{""} // SQL has no empty list
	for _, a := range m.Assignments {
		if isSelected[a.Project] {
			members = append(members, a.Directory, a.Project)
		}
	}
	slices.Sort(members)
	return Selection{pattern.String(), slices.DeleteFunc(slices.Compact(members), pattern.MatchString)}
}

// listContainingProjects also reads Git's metadata, because no agent need have run in the worktree at path.
func (m *Map) listContainingProjects(path string) []Project {
	if !strings.HasPrefix(path, "/") && !hasDrive(path) {
		return nil
	}
	var projects []Project
	repository := ReadRepository(path)
	for _, user := range m.users {
		if repository == nil {
			projects = append(projects, m.Resolve(user, path))
			continue
		}
		clone := checkout{user, repository.Root, repository.Remote}
		projects = append(projects, m.applyRules(path, m.projects[clone.identify()]), m.applyRules(path, m.projects[clone.identifyRoot()]))
	}
	return projects
}
