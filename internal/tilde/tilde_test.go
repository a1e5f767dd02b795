package tilde

import (
	"path/filepath"
	"testing"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ path, home, expected string }{
		{"~", "/h", "/h"},
		{"~/a/b", "/h", "/h/a/b"},
		{"~ann/a", "/h", "~ann/a"},
		{"a/~", "/h", "a/~"},
		{"", "/h", ""},
		{"~/a", "", "~/a"},
	} {
		if actual := filepath.ToSlash(Expand(c.path, c.home)); actual != c.expected {
			t.Errorf("Expand(%q, %q) = %q, expected %q", c.path, c.home, actual, c.expected)
		}
	}
}
