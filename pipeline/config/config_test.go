package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/config"
)

func TestLoadResolvesRelativeProjectsAgainstConfigDirectory(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "config.toml")
	for project, expected := range map[string]string{
		".": dir, "./api": filepath.Join(dir, "api"), "../shop": filepath.Join(filepath.Dir(dir), "shop"),
		"shop/api": "shop/api", ".dotfiles": ".dotfiles", "*": "*", "": "",
	} {
		if err := os.WriteFile(path, fmt.Appendf(nil, "[[budgets]]\nperiod = 'day'\nlimit_usd = 1\nproject = %q", project), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := config.Load(path); err != nil || c.Budgets[0].Project != expected {
			t.Errorf("%q: actual %+v, %v; expected %q", project, c, err, expected)
		}
	}
}
