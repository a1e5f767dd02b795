package sqlmodel

import (
	"fmt"
	"strings"
	"text/template"
)

// Context is what the caller of Render contributes to the templates.
type Context struct {
	// Ref returns the name by which a query reads target: a model's name, or a value of the caller's own.
	// data is the template data of a model that has parameters, and otherwise nil.
	Ref       func(target, data any) (SQL, error)
	Functions template.FuncMap
}

// Render executes the template of that name with data.
func (c *Catalog) Render(name string, data any, context Context) (SQL, error) {
	r := c.newRenderer(context)
	r.templates = template.New("").Option("missingkey=error").Funcs(r.functions).Funcs(context.Functions)
	return r.execute(name, data)
}

// renderer executes one template, and the templates that it includes.
type renderer struct {
	catalog   *Catalog
	functions template.FuncMap
	templates *template.Template
}

func (c *Catalog) newRenderer(context Context) *renderer {
	r := &renderer{catalog: c}
	r.functions = template.FuncMap{
		"literal": FormatLiteral, "identifier": QuoteIdentifier, "identifiers": quoteIdentifiers, "type": formatType,
		"include": r.execute,
		"ref": func(target any, data ...any) (SQL, error) {
			return context.Ref(target, append(data, nil)[0])
		},
	}
	for _, macro := range c.macros {
		// text/template converts only constants to the type SQL, so a value must pass through literal or identifier.
		r.functions[macro.Name] = func(arguments ...SQL) (SQL, error) {
			data := make(map[string]SQL, len(arguments))
			for i, name := range macro.Parameters {
				data[name] = arguments[i]
			}
			return r.execute(macro.Name, data)
		}
	}
	return r
}

func (r *renderer) execute(name string, data any) (SQL, error) {
	model := r.catalog.models[name]
	if model == nil || model.tree == nil {
		return "", fmt.Errorf("unknown SQL template %q", name)
	}
	parsed, err := r.templates.AddParseTree(name, model.tree)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, data)
	return SQL(strings.TrimSpace(text.String())), err
}
