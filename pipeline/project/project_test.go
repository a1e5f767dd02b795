package project_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/project"
)

type observations = []project.Observation

func TestWorktreePaths(t *testing.T) {
	for directory, expected := range map[string]string{
		"/w/shop/.claude/worktrees/otter/api":                        "/w/shop",
		"/w/shop/.claude/worktrees/otter/.claude/worktrees/agent-a1": "/w/shop",
		"/w/shop/.worktrees/fix":                                     "/w/shop",
		"/w/shop.worktrees/fix":                                      "/w/shop",
		"/w/shop-worktrees/shop-1/assets":                            "/w/shop",
		`C:\src\shop\.claude\worktrees\otter`:                        `C:\src\shop`,
		"/home/ann/.codex/worktrees/3f2a/shop/api":                   "shop",
		"/home/ann/.cursor/worktrees/shop/x1":                        "shop",
		"/Users/ann/conductor/workspaces/shop/oslo":                  "shop",
		"/home/ann/git-worktrees/shop":                               "/home/ann/git-worktrees/shop",
		"/home/ann/.worktrees/shop":                                  "/home/ann/.worktrees/shop",
		"/w/worktrees/shop/":                                         "/w/worktrees/shop",
		"/":                                                          "/",
	} {
		if actual := project.NewMap(observations{{Directory: directory}}, nil).Assignments[0].Project; actual != expected {
			t.Errorf("the project of %s is %s, expected %s", directory, actual, expected)
		}
	}
}

func TestMap(t *testing.T) {
	const shop, blog = "github.com/acme/shop", "github.com/acme/blog"
	for name, test := range map[string]struct {
		observations observations
		rules        []config.ProjectRule
		expected     []string // the projects of the sorted users and directories
	}{
		"subdirectory of a directory with a branch": {
			observations: observations{{Directory: "/w/shop", HasBranch: true}, {Directory: "/w/shop/api"}, {Directory: "/w/shop-api"}},
			expected:     []string{"/w/shop", "/w/shop-api", "/w/shop"},
		},
		"parent without evidence": {
			observations: observations{{Directory: "/w"}, {Directory: "/w/shop"}},
			expected:     []string{"/w", "/w/shop"},
		},
		"repository in the home directory": {
			observations: observations{{Directory: "/home/ann", HasBranch: true, Remote: blog}, {Directory: "/home/ann/notes"}},
			expected:     []string{"/home/ann", "/home/ann/notes"},
		},
		"nested repositories": {
			observations: observations{{Directory: "/w", HasBranch: true}, {Directory: "/w/blog", Remote: blog}, {Directory: "/w/shop", Remote: shop}},
			expected:     []string{"/w", "/w/blog", "/w/shop"},
		},
		"submodule": {
			observations: observations{{Directory: "/w/shop", Root: "/w/shop"}, {Directory: "/w/shop/lib", Root: "/w/shop/lib"}},
			expected:     []string{"/w/shop", "/w/shop/lib"},
		},
		"remote logged only in a subdirectory": {
			observations: observations{{Directory: "/w/shop", HasBranch: true}, {Directory: "/w/shop/api", Remote: shop}},
			expected:     []string{"/w/shop", "/w/shop"},
		},
		"renamed remote": {
			observations: observations{
				{Directory: "/w/shop", Root: "/w/shop", Remote: blog, UnixMicro: 1}, {Directory: "/w/shop", Root: "/w/shop", Remote: shop, UnixMicro: 2},
				{Directory: "/w/shop-fix", Root: "/w/shop", Remote: blog, UnixMicro: 1}, {Directory: "/w/shop/api", Remote: blog},
			},
			expected: []string{"/w/shop", "/w/shop", "/w/shop"},
		},
		"central worktree and clones": {
			observations: observations{{Directory: "/home/ann/.codex/worktrees/1/shop"}, {Directory: "/w/shop", Remote: shop}, {Directory: "/w/shop2", Remote: "work/acme/shop"}},
			expected:     []string{"/w/shop", "/w/shop", "/w/shop"},
		},
		"one user's directories with one name": {
			observations: observations{{Directory: "/a/api"}, {Directory: "/b/api"}},
			expected:     []string{"/a/api", "/b/api"},
		},
		"one path below two homes": {
			observations: observations{{Directory: "/Users/ann/src/shop"}, {Directory: "/home/ann/src/shop"}},
			expected:     []string{"/home/ann/src/shop", "/home/ann/src/shop"},
		},
		"team by remote and by name": {
			observations: observations{
				{User: "ann", Directory: "/a/store", Remote: shop}, {User: "bo", Directory: "/b/store2", Remote: shop}, {User: "cy", Directory: `C:\code\Shop`},
			},
			expected: []string{"/a/store", "/a/store", "/a/store"},
		},
		"team with one path and two remotes": {
			observations: observations{{User: "ann", Directory: "/app", Remote: shop}, {User: "bo", Directory: "/app", Remote: blog}},
			expected:     []string{shop, blog},
		},
		"rules join and split": {
			observations: observations{{Directory: "/tmp/try-1/src"}, {Directory: "/w/shop", HasBranch: true}, {Directory: "/w/shop/web"}},
			rules:        []config.ProjectRule{{Name: "shop", Paths: []string{"/tmp/try-*"}}, {Name: "frontend", Paths: []string{"shop/web"}}},
			expected:     []string{"/w/shop", "/w/shop", "frontend"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assignments := project.NewMap(test.observations, test.rules).Assignments
			var actual []string
			for _, assignment := range assignments {
				actual = append(actual, assignment.Project)
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("the projects are %q, expected %q", actual, test.expected)
			}
		})
	}
}

func generateObservations(random *rand.Rand) observations {
	choose := func(values ...string) string { return values[random.IntN(len(values))] }
	generatePath := func() string {
		return choose("/w", "/home/ann", "/home/bo") + choose("", "/shop", "/Shop", "/blog") +
			choose("", "", "/api", "/.claude/worktrees/x", "-worktrees/shop-1", "/.codex/worktrees/1/shop")
	}
	result := make(observations, 1+random.IntN(10))
	for i := range result {
		result[i] = project.Observation{
			User: choose("ann", "bo", "cy"), Directory: generatePath(), Root: choose("", "", "", "shop", generatePath()),
			Remote: choose("", "", "", "h/acme/shop", "alias/acme/shop", "h/acme/blog"), HasBranch: random.IntN(2) == 0, UnixMicro: random.Int64N(2),
		}
	}
	return result
}

func TestMapIsIndependentOfOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		input := generateObservations(random)
		expected := project.NewMap(input, nil).Assignments
		random.Shuffle(len(input), reflect.Swapper(input))
		actual := project.NewMap(input, nil).Assignments
		if !slices.Equal(actual, expected) || slices.ContainsFunc(actual, func(a project.Assignment) bool { return a.Project == "" }) {
			t.Fatalf("observations %+v: actual %v, expected %v with no empty project", input, actual, expected)
		}
	}
}

func TestSelect(t *testing.T) {
	projects := project.NewMap(observations{
		{Directory: "/w/shop", Root: "/w/shop", Remote: "github.com/acme/store"}, {Directory: "/w/hotfix", Root: "/w/shop"},
		{Directory: "/w/shop-api"}, {Directory: `C:\Code\a+b`},
	}, nil)
	shop := []string{"/w/hotfix", "/w/shop"}
	for selector, expected := range map[string][]string{
		"shop": shop, "SHOP": shop, "hotfix": shop, "acme/store": shop, "/w/hotfix/": shop, "/w/hotfix/never/logged": shop,
		"/w": {"/w/hotfix", "/w/shop", "/w/shop-api"}, "*-api": {"/w/shop-api"}, "c:/code/A+B": {`C:\Code\a+b`}, "sho": nil, "/W/shop": nil,
	} {
		selection, isSelected := projects.Select([]string{selector}), map[string]bool{}
		for _, assignment := range projects.Assignments {
			if slices.Contains(selection.Members, assignment.Directory) || regexp.MustCompile(selection.Pattern).MatchString(assignment.Directory) {
				isSelected[assignment.Directory] = true
			}
		}
		if actual := slices.Sorted(maps.Keys(isSelected)); !slices.Equal(actual, expected) {
			t.Errorf("%s selects %q, expected %q", selector, actual, expected)
		}
	}
}
