package config

import (
	"fmt"
	"regexp"
	"slices"
)

// defaultTicketPattern matches issue keys such as SHOP-123.
const defaultTicketPattern = `[A-Z][A-Z0-9]+-[0-9]+`

// ProjectRule assigns directories to a project. The first matching rule applies.
type ProjectRule struct {
	Name  string   `toml:"name"`  // of an existing or a new project
	Paths []string `toml:"paths"` // as for --project
}

// TicketPattern is a regular expression that finds a ticket in the name of a branch.
type TicketPattern string

// GetGroupIndex returns the index of the group that captures the ticket: the first one, or 0 for the complete match.
func (p TicketPattern) GetGroupIndex() (int, error) {
	pattern, err := regexp.Compile(string(p))
	if err != nil {
		return 0, fmt.Errorf("ticket_pattern: %w", err)
	}
	return min(pattern.NumSubexp(), 1), nil
}

func (c *Config) validateAttribution() error {
	for i, rule := range c.Projects {
		if rule.Name == "" || len(rule.Paths) == 0 || slices.Contains(rule.Paths, "") {
			return fmt.Errorf("project rule %d: give a name and nonempty paths", i+1)
		}
	}
	_, err := c.TicketPattern.GetGroupIndex()
	return err
}
