package config

import (
	"fmt"
	"slices"
)

// CostCenter is a named group of people and projects. Spend belongs to the first one that lists its user or its project.
type CostCenter struct {
	Name     string   `toml:"name"`
	Users    []string `toml:"users"`
	Projects []string `toml:"projects"` // as for --project
}

func (c *Config) validateCostCenters() error {
	for i, center := range c.CostCenters {
		members := slices.Concat(center.Users, center.Projects)
		if center.Name == "" || len(members) == 0 || slices.Contains(members, "") {
			return fmt.Errorf("cost center %d: give a name, and nonempty users or projects", i+1)
		}
	}
	return nil
}
