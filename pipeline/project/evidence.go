package project

import (
	"cmp"
	"slices"
	"strings"
)

// Observation is the data about a directory in one row of the lake. All fields but Directory are optional.
type Observation struct {
	User      string `db:"user"`
	Directory string `db:"directory"`
	Root      string `db:"root"`
	Remote    string `db:"remote"`
	// HasBranch is true if a session began in the directory with a branch checked out. A later directory of the
	// session is no evidence, because a client can keep logging the first one's branch.
	HasBranch bool  `db:"has_branch"`
	UnixMicro int64 `db:"unix_micro"` // the later of two contradictory observations takes precedence
}

// userPath identifies a path or a name among those of a team's members.
type userPath struct{ user, path string }

// directoryFacts combines the observations of one directory.
type directoryFacts struct {
	root              string
	remotes           []string // oldest first
	descendantRemotes []string
	hasBranch         bool
	isObserved        bool
}

type evidence struct {
	directories map[userPath]directoryFacts
	names       map[userPath]bool // the last components of the observed directories
}

func newEvidence(observations []Observation) evidence {
	e := evidence{map[userPath]directoryFacts{}, map[userPath]bool{}}
	for _, o := range slices.SortedFunc(slices.Values(observations), func(a, b Observation) int {
		return cmp.Or(cmp.Compare(a.UnixMicro, b.UnixMicro), cmp.Compare(a.Remote, b.Remote), cmp.Compare(a.Root, b.Root))
	}) {
		e.addObservation(o.Directory, o)
		if isPath(o.Root) && cmp.Or(e.directories[userPath{o.User, o.Root}].root, o.Root) == o.Root {
			e.addObservation(o.Root, o)
		}
	}
	return e
}

func (e evidence) addObservation(path string, o Observation) {
	key := userPath{o.User, strings.TrimRight(path, separators)}
	facts := e.directories[key]
	facts.root, facts.hasBranch, facts.isObserved = cmp.Or(o.Root, facts.root), facts.hasBranch || o.HasBranch, true
	if o.Remote != "" {
		facts.remotes = append(facts.remotes, o.Remote)
	}
	e.directories[key], e.names[userPath{o.User, GetName(key.path)}] = facts, true
	for o.Remote != "" && key.path != "" {
		key.path, _ = splitPath(key.path)
		if ancestor := e.directories[key]; len(ancestor.descendantRemotes) < 2 && !containsRemote(ancestor.descendantRemotes, o.Remote) {
			ancestor.descendantRemotes = append(ancestor.descendantRemotes, o.Remote)
			e.directories[key] = ancestor
		}
	}
}

// checkout is one clone of a repository, or a directory that is in none.
type checkout struct {
	user   string
	root   string // a path, or only a name
	remote string
}

// findCheckout walks up from directory to the outermost ancestor that is known to be in the same repository.
func (e evidence) findCheckout(user, directory string) checkout {
	start := strings.TrimRight(directory, separators)
	result := checkout{user: user, root: cmp.Or(start, directory)}
	isKnownName := func(name string) bool { return e.names[userPath{user, name}] }
	for path := start; path != "" && (path == start || !isTopLevel(path)); {
		facts := e.directories[userPath{user, path}]
		if result.remote != "" && !facts.canContain(result.remote) {
			break
		}
		if len(facts.remotes) > 0 {
			result.root, result.remote = path, facts.remotes[len(facts.remotes)-1]
		} else if facts.hasBranch {
			result.root = path
		}
		if facts.root != "" {
			result.root = facts.root
			// The remote may have been renamed since a worktree was last observed.
			if remotes := e.directories[userPath{user, facts.root}].remotes; containsRemote(remotes, result.remote) {
				result.remote = remotes[len(remotes)-1]
			}
			break
		}
		if root := parseWorktreePath(path, isKnownName); root != "" {
			result.root, path = root, root
		} else {
			path, _ = splitPath(path)
		}
	}
	return result
}

// canContain reports whether the directory may be in the same repository as a descendant that has remote.
func (f directoryFacts) canContain(remote string) bool {
	if len(f.remotes) > 0 {
		return containsRemote(f.remotes, remote)
	}
	return f.root == "" && len(f.descendantRemotes) < 2
}

func containsRemote(remotes []string, remote string) bool {
	return slices.ContainsFunc(remotes, func(other string) bool { return identifyRemote(other) == identifyRemote(remote) })
}

// identifyRemote omits the host of HOST/OWNER/NAME, because people use SSH aliases and mirrors for one repository.
func identifyRemote(remote string) string {
	if _, path, _ := strings.Cut(remote, "/"); strings.Contains(path, "/") {
		return path
	}
	return remote
}
