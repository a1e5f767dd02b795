// Package config reads the settings file.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tokenlake/tokenlake/internal/tilde"
)

// Config is the settings, with defaults filled in and paths made absolute.
type Config struct {
	Lake          string              `toml:"lake"`
	Host          string              `toml:"host"`
	Paths         map[string][]string `toml:"paths"` // by source, additional files and directories to read
	TimeZone      string              `toml:"time_zone"`
	Prices        string              `toml:"prices"`
	Budgets       []Budget            `toml:"budgets"`
	Plans         []Plan              `toml:"plans"`
	CostCenters   []CostCenter        `toml:"cost_centers"`
	Statement     StatementSelection  `toml:"statement"`
	Projects      []ProjectRule       `toml:"projects"`
	TicketPattern TicketPattern       `toml:"ticket_pattern"`
	// PriceCatalog is the URL or file that "ingest prices --update" imports.
	PriceCatalog string `toml:"price_catalog"`
	// ModelAliases maps a logged model name to the name that it is priced as.
	ModelAliases map[string]string `toml:"model_aliases"`
	Settings
}

// DefaultPriceCatalog is the default of Config.PriceCatalog.
const DefaultPriceCatalog = "https://models.dev/api.json"

// Load reads the file at path, or the default config file if path is "".
//
// The default paths ignore the XDG variables: cron does not set them, and a
// nightly run must find what the user's shell finds.
func Load(path string) (*Config, error) {
	home, _ := os.UserHomeDir() // without one there are no defaults, and flags must supply the paths
	isExplicit := path != ""
	if !isExplicit && home != "" {
		path = filepath.Join(home, ".config", "tokenlake", "config.toml")
	}
	config := Config{Settings: defaultSettings, TicketPattern: defaultTicketPattern}
	data, err := ReadText(path)
	if err != nil && (isExplicit || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&config); err != nil {
		return nil, formatDecodeError(path, err)
	}
	if err := cmp.Or(config.Validate(), config.validateBudgets(), config.validateCostCenters(), config.validateAttribution(), config.validateModelAliases()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	config.applyCavemanVariable()
	dir, err := filepath.Abs(filepath.Dir(path))
	config.resolvePaths(dir, home)
	return &config, err
}

func (c *Config) validateModelAliases() error {
	for name, target := range c.ModelAliases {
		if strings.TrimSpace(name) == "" || strings.TrimSpace(target) == "" {
			return fmt.Errorf("model_aliases maps %q to %q; both names are required", name, target)
		}
	}
	return nil
}

// defaultPricesFile is the name of the user's prices file, in the config file's directory.
const defaultPricesFile = "prices.csv"

func (c *Config) resolvePaths(configDir, home string) {
	resolve := func(path string) string {
		if path = ExpandHome(path); path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(configDir, path)
	}
	if c.Lake == "" && home != "" {
		c.Lake = "~/.local/share/tokenlake"
	}
	c.Lake = cmp.Or(ExpandHome(os.Getenv("TOKENLAKE_DIR")), resolve(c.Lake))
	c.Prices = resolve(cmp.Or(c.Prices, defaultPricesFile))
	if c.PriceCatalog = cmp.Or(c.PriceCatalog, DefaultPriceCatalog); !strings.Contains(c.PriceCatalog, "://") {
		c.PriceCatalog = resolve(c.PriceCatalog)
	}
	for _, paths := range c.Paths {
		for i, path := range paths {
			paths[i] = resolve(path)
		}
	}
	// A bare name is matched as a name, so only a project that begins with . or .. is a relative path.
	resolveProject := func(project string) string {
		if first, _, _ := strings.Cut(filepath.ToSlash(project), "/"); first == "." || first == ".." {
			return resolve(project)
		}
		return ExpandHome(project)
	}
	for i, budget := range c.Budgets {
		c.Budgets[i].Project = resolveProject(budget.Project)
	}
	for i, rule := range c.Projects {
		c.Projects[i].Name = resolveProject(rule.Name)
		for j, path := range rule.Paths {
			rule.Paths[j] = resolveProject(path)
		}
	}
	for _, center := range c.CostCenters {
		for i, project := range center.Projects {
			center.Projects[i] = resolveProject(project)
		}
	}
}

// ExpandHome resolves a leading ~ to the user's home directory, if there is one.
func ExpandHome(path string) string {
	home, _ := os.UserHomeDir()
	return tilde.Expand(path, home)
}

func formatDecodeError(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: unknown setting %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		return fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// StatementSelection chooses the lines of the providers' statements that are compared with spend. An empty list chooses all.
type StatementSelection struct {
	Workspaces []string `toml:"workspaces"`
	Keys       []string `toml:"keys"`
}
