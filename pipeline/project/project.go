// Package project maps the directories in which agents ran to projects. A project is a repository, with
// its subdirectories, worktrees and clones. The lake stores only evidence, so the mapping is computed
// when the lake is read, and does not depend on the order of the observations.
package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/config"
)

// Project is a repository, or a directory that is not known to be in one.
type Project struct {
	Label  string // unique: the path of one of its clones, or else a name
	Remote string
}

// Assignment is a row of the view project_directories.
type Assignment struct {
	User       string `json:"user,omitempty"`
	Directory  string `json:"directory"`
	Project    string `json:"project"`
	Repository string `json:"repository"`
}

// Map assigns directories to projects. It is immutable.
type Map struct {
	// Assignments has one element per observed directory of each user, sorted.
	Assignments []Assignment

	evidence evidence
	rules    []rule
	users    []string
	projects map[identity]Project // by each identity that one of their checkouts has
}

// identity has either a remote, or a user and a normalized path, or only a name in path.
type identity struct{ remote, user, path string }

func (c checkout) identifyRoot() identity {
	if isPath(c.root) {
		return identity{user: c.user, path: normalizePath(c.root)}
	}
	return identity{path: c.root}
}

func (c checkout) identify() identity {
	if c.remote != "" {
		return identity{remote: identifyRemote(c.remote)}
	}
	return c.identifyRoot()
}

// NewMap returns the mapping that follows from observations, overridden by rules.
func NewMap(observations []Observation, rules []config.ProjectRule) *Map {
	m := &Map{Assignments: []Assignment{}, evidence: newEvidence(observations), projects: map[identity]Project{}}
	checkouts := map[userPath]checkout{}
	for _, o := range observations {
		checkouts[userPath{o.User, o.Directory}] = m.evidence.findCheckout(o.User, o.Directory)
		m.users = append(m.users, o.User)
	}
	m.users = slices.Compact(slices.Sorted(slices.Values(m.users)))
	groups := groupCheckouts(slices.Collect(maps.Values(checkouts)))
	m.labelGroups(groups)
	for _, r := range rules {
		m.rules = append(m.rules, rule{compileSelectors(r.Paths), m.findTarget(r.Name)})
	}
	for _, key := range slices.SortedFunc(maps.Keys(checkouts), func(a, b userPath) int {
		return cmp.Or(cmp.Compare(a.user, b.user), cmp.Compare(a.path, b.path))
	}) {
		p := m.Resolve(key.user, key.path)
		m.Assignments = append(m.Assignments, Assignment{key.user, key.path, p.Label, cmp.Or(p.Remote, GetName(p.Label), p.Label)})
	}
	return m
}

// Resolve returns the project of a user's directory, or the zero Project if no observed directory is in it.
func (m *Map) Resolve(user, directory string) Project {
	p := m.projects[m.evidence.findCheckout(user, directory).identify()]
	return m.applyRules(directory, p)
}

// groupCheckouts returns the checkouts of each project.
func groupCheckouts(checkouts []checkout) map[identity][]checkout {
	slices.SortFunc(checkouts, func(a, b checkout) int {
		return cmp.Or(cmp.Compare(a.user, b.user), cmp.Compare(a.root, b.root), cmp.Compare(a.remote, b.remote))
	})
	checkouts = slices.Compact(checkouts)
	// A directory without a known remote takes that of another directory with the same root.
	remoteByRoot := map[identity]identity{}
	for _, c := range checkouts {
		if c.remote != "" && isPath(c.root) {
			remoteByRoot[c.identifyRoot()] = c.identify()
		}
	}
	groups := map[identity][]checkout{}
	for _, c := range checkouts {
		key := cmp.Or(remoteByRoot[c.identify()], c.identify())
		groups[key] = append(groups[key], c)
	}
	mergeGroupsByName(groups)
	return groups
}

// mergeGroupsByName merges the groups that share a name, unless there is evidence of two
// repositories with that name: two remotes, or two paths of one user.
func mergeGroupsByName(groups map[identity][]checkout) {
	keysByName := map[string][]identity{}
	for key, group := range groups {
		for _, c := range group {
			for _, name := range []string{strings.ToLower(GetName(c.root)), GetName(c.remote)} {
				if name != "" && !slices.Contains(keysByName[name], key) {
					keysByName[name] = append(keysByName[name], key)
				}
			}
		}
	}
	targets := map[identity]identity{}
	for _, keys := range keysByName {
		slices.SortFunc(keys, func(a, b identity) int { return cmp.Compare(b.remote, a.remote) }) // a remote first
		if len(keys) > 1 && keys[1].remote == "" && !hasCommonUser(groups, keys) {
			for _, key := range keys[1:] {
				targets[key] = keys[0]
			}
		}
	}
	for key, target := range targets {
		groups[target] = append(groups[target], groups[key]...)
		delete(groups, key)
	}
}

// hasCommonUser reports whether one user has a path in two of the groups with keys.
func hasCommonUser(groups map[identity][]checkout, keys []identity) bool {
	keyByUser := map[string]identity{}
	for _, key := range keys {
		for _, c := range groups[key] {
			if !isPath(c.root) {
				continue
			}
			if other, isSeen := keyByUser[c.user]; isSeen && other != key {
				return true
			}
			keyByUser[c.user] = key
		}
	}
	return false
}

// labelGroups fills m.projects. Repositories that share a path, as in containers, are labeled with their remotes.
func (m *Map) labelGroups(groups map[identity][]checkout) {
	projects, labelCounts := map[identity]Project{}, map[string]int{}
	for key, group := range groups {
		projects[key] = Project{
			Label:  slices.MinFunc(group, m.compareAsLabels).root,
			Remote: slices.MaxFunc(group, func(a, b checkout) int { return cmp.Compare(a.remote, b.remote) }).remote,
		}
		labelCounts[projects[key].Label]++
	}
	for key, p := range projects {
		if labelCounts[p.Label] > 1 {
			p.Label = cmp.Or(p.Remote, p.Label)
		}
		for _, c := range groups[key] {
			m.projects[c.identify()] = p
		}
	}
}

// compareAsLabels prefers an observed path to an inferred one, any path to a name, and then the shorter root.
func (m *Map) compareAsLabels(a, b checkout) int {
	getRank := func(c checkout) int {
		switch {
		case !isPath(c.root):
			return 2
		case !m.evidence.directories[userPath{c.user, c.root}].isObserved:
			return 1
		default:
			return 0
		}
	}
	return cmp.Or(cmp.Compare(getRank(a), getRank(b)), cmp.Compare(len(a.root), len(b.root)), cmp.Compare(a.root, b.root))
}
