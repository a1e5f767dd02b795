package sqlmodel

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
)

// Catalog is the set of all models. It is immutable.
type Catalog struct {
	models map[string]*Model
	macros []*Model
}

// Load parses every .sql file of files. external lists the models that have no file, and functionNames the
// template functions that the caller passes to Render. Any unknown name, and any cycle, is an error.
func Load(files fs.FS, external []*Model, functionNames ...string) (*Catalog, error) {
	c := &Catalog{models: map[string]*Model{}}
	for _, model := range external {
		c.models[model.Name] = model
	}
	bodies, err := c.readFiles(files)
	if err != nil {
		return nil, err
	}
	functions := c.newRenderer(Context{}).functions
	for _, name := range functionNames {
		functions[name] = func() string { return "" } // parsing checks only the name
	}
	base := template.New("").Funcs(functions)
	dependencies := map[string][]string{}
	for model, body := range bodies {
		parsed, err := base.New(model.Name).Parse(body)
		if err != nil {
			return nil, err
		}
		model.tree = parsed.Tree
		analyzer := analyzer{catalog: c, tree: model.tree}
		if err := analyzer.visit(model.tree.Root); err != nil {
			return nil, fmt.Errorf("%s: %w", model.Name, err)
		}
		dependencies[model.Name] = slices.Concat(analyzer.dependencies, model.Inherits)
	}
	return c, c.checkDependencies(dependencies)
}

// readFiles adds each file's model, and returns the template texts.
func (c *Catalog) readFiles(files fs.FS) (map[*Model]string, error) {
	bodies := map[*Model]string{}
	err := fs.WalkDir(files, ".", func(filePath string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(filePath) != ".sql" {
			return err
		}
		text, err := fs.ReadFile(files, filePath)
		if err != nil {
			return err
		}
		model, body, err := parseModel(filePath, string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", filePath, err)
		}
		if c.models[model.Name] != nil {
			return fmt.Errorf("%s: the name %s is already in use", filePath, model.Name)
		}
		c.models[model.Name], bodies[model] = model, body
		if model.Layer == LayerMacros {
			c.macros = append(c.macros, model)
		}
		return nil
	})
	return bodies, err
}

func (c *Catalog) checkDependencies(dependencies map[string][]string) error {
	isChecked := map[string]bool{}
	var check func(chain []string) error
	check = func(chain []string) error {
		name := chain[len(chain)-1]
		switch {
		case isChecked[name]:
			return nil
		case c.models[name] == nil:
			return fmt.Errorf("%s: unknown model %q", chain[len(chain)-2], name)
		case slices.Contains(chain[:len(chain)-1], name):
			return fmt.Errorf("dependency cycle: %s", strings.Join(chain, " -> "))
		}
		for _, dependency := range dependencies[name] {
			if err := check(append(chain, dependency)); err != nil {
				return err
			}
		}
		isChecked[name] = true
		return nil
	}
	for name := range dependencies {
		if err := check([]string{name}); err != nil {
			return err
		}
	}
	return nil
}

// Lookup returns the model of that name, or nil.
func (c *Catalog) Lookup(name string) *Model { return c.models[name] }

// ListViews returns the models that a query can name, sorted by name.
func (c *Catalog) ListViews() []*Model {
	views := slices.DeleteFunc(slices.Collect(maps.Values(c.models)), func(m *Model) bool { return !m.IsView() })
	slices.SortFunc(views, func(a, b *Model) int { return strings.Compare(a.Name, b.Name) })
	return views
}

// DescribeColumn returns the description that model declares or inherits for column, or "".
func (c *Catalog) DescribeColumn(model *Model, column string) string {
	description := model.Columns[column]
	for _, name := range slices.Backward(model.Inherits) {
		if description == "" {
			description = c.DescribeColumn(c.models[name], column)
		}
	}
	return description
}
