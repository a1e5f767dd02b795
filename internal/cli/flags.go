package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/pipeline/config"
)

// ConfigFlags holds the values of --lake and --config.
type ConfigFlags struct {
	LakeDirectory, ConfigFile string
}

// AddFlags adds --lake and --config to flags.
func (c *ConfigFlags) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.LakeDirectory, "lake", "", "the lake's `DIR` (default: $TOKENLAKE_DIR, the config file, ~/.local/share/tokenlake)")
	flags.StringVar(&c.ConfigFile, "config", "", "the config `FILE` (default: ~/.config/tokenlake/config.toml)")
}

// LoadConfig reads the config file and applies --lake to it.
func (c *ConfigFlags) LoadConfig() (*config.Config, error) {
	cfg, err := config.Load(c.ConfigFile)
	if err != nil {
		return nil, err
	}
	if cfg.Lake = cmp.Or(config.ExpandHome(c.LakeDirectory), cfg.Lake); cfg.Lake == "" {
		return nil, NewUsageError("cannot determine the lake directory: $HOME is not set; pass --lake DIR or set $TOKENLAKE_DIR")
	}
	return cfg, nil
}

// ChoiceVar adds a flag that accepts one of choices, in any letter case, and stores it in target. The default is choices[0].
func ChoiceVar(flags *pflag.FlagSet, target *string, name, usage string, choices ...string) {
	*target = choices[0]
	flags.Var(&choiceValue{target, choices}, name, usage)
}

type choiceValue struct {
	target  *string
	choices []string
}

func (c *choiceValue) String() string { return *c.target }
func (c *choiceValue) Type() string   { return strings.Join(c.choices, "|") }

func (c *choiceValue) Set(text string) error {
	choice := strings.ToLower(text)
	if !slices.Contains(c.choices, choice) {
		return errors.New("choose from " + strings.Join(c.choices, ", "))
	}
	*c.target = choice
	return nil
}

// NormalizeNames trims and lower-cases names in place, and returns a usage error for one that is not in validNames.
func NormalizeNames(kind string, names, validNames []string) error {
	for i, name := range names {
		if names[i] = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(validNames, names[i]) {
			return NewUsageError("unknown %s %q: choose from %s", kind, name, strings.Join(validNames, ", "))
		}
	}
	return nil
}
