package prices

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Table is the built-in prices, overridden by the user's.
type Table struct {
	names          map[string]nameEntry
	models         []*model
	makersByFamily map[string]string
	modifiers      []modifierRow
}

// nameEntry is what a name or an alias refers to.
type nameEntry struct {
	model           *model
	defaultProvider string // whose price applies if the logged provider has none; "" for the maker
	target          string // the name that the config maps this one to, or ""
	isFast          bool   // target has the suffix -fast
}

// model holds the rows of one model under all its names. It has no rows if only the config names it.
type model struct {
	name, maker           string
	userRows, builtInRows []Row
}

// Load returns the built-in prices, overridden by those in the file at path if it exists.
// modelAliases maps logged model names to other names.
func Load(path string, modelAliases map[string]string) (*Table, error) {
	userRows, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	table, err := NewTable(userRows)
	if err != nil {
		return nil, err
	}
	table.addAliases(modelAliases)
	return table, nil
}

// NewTable returns the built-in prices, overridden by userRows.
func NewTable(userRows []Row) (*Table, error) {
	builtInRows, err := ReadBuiltIn()
	if err != nil {
		return nil, err
	}
	t := &Table{names: map[string]nameEntry{}, makersByFamily: map[string]string{}}
	for _, row := range builtInRows {
		m := t.addModel(row.Model, row.Provider)
		m.builtInRows = append(m.builtInRows, row)
		t.makersByFamily[getFamily(row.Model)] = row.Provider
		for _, alias := range row.Aliases {
			t.names[alias] = nameEntry{model: m}
		}
	}
	t.addUserRows(userRows)
	t.modifiers, err = readModifiers()
	return t, err
}

// addModel returns the model that has this exact name or alias, and creates it if there is none.
func (t *Table) addModel(name, maker string) *model {
	if _, ok := t.names[name]; !ok {
		t.names[name] = nameEntry{model: &model{name: name, maker: maker}}
		t.models = append(t.models, t.names[name].model)
	}
	return t.names[name].model
}

// addUserRows adds the rows with undecorated names first, because a complete name takes precedence.
// An import has already resolved the names of its rows.
func (t *Table) addUserRows(rows []Row) {
	var decoratedNames []string
	decoratedRows := map[string][]Row{}
	keys := map[rowKey]bool{}
	for _, row := range rows {
		if _, isKnown := t.names[row.Model]; isKnown || row.IsImported() || t.Resolve(row.Model).Model == row.Model {
			t.addUserRow(t.addModel(row.Model, row.Provider), row, keys)
			continue
		}
		if decoratedRows[row.Model] == nil {
			decoratedNames = append(decoratedNames, row.Model)
		}
		decoratedRows[row.Model] = append(decoratedRows[row.Model], row)
	}
	for _, name := range decoratedNames {
		t.addDecoratedRows(name, decoratedRows[name], keys)
	}
}

// addDecoratedRows adds the rows of a decorated name to the model that the name resolves to. They form a model
// of their own if they are the price of fast mode or of a regional route, or if another row has the same key.
func (t *Table) addDecoratedRows(name string, rows []Row, keys map[rowKey]bool) {
	match, maker := t.Resolve(name), rows[0].Provider
	if match.entry != nil {
		maker = match.entry.maker
		for i := range rows {
			rows[i].Provider = cmp.Or(rows[i].Provider, match.prefixProvider, maker)
		}
	}
	hasConflict := slices.ContainsFunc(rows, func(row Row) bool { return keys[rowKey{row.Provider, match.Model, row.From}] })
	if match.IsFast || match.IsRegional || hasConflict || match.Model == "" {
		match.Model = name
	}
	entry := nameEntry{model: t.addModel(match.Model, maker)}
	if strings.Contains(name, "/") || entry.model.name == name {
		entry.defaultProvider = rows[0].Provider
	}
	t.names[name] = entry
	for _, row := range rows {
		t.addUserRow(entry.model, row, keys)
	}
}

func (t *Table) addUserRow(m *model, row Row, keys map[rowKey]bool) {
	row.Provider = cmp.Or(row.Provider, m.maker)
	m.userRows = append(m.userRows, row)
	keys[rowKey{row.Provider, m.name, row.From}] = true
	for _, alias := range row.Aliases {
		if match := t.Resolve(alias); match.entry == nil && !match.IsRegional && match.Model != "" {
			t.names[match.Model] = nameEntry{model: m}
		}
		t.names[alias] = nameEntry{model: m}
	}
}

// addAliases resolves every target before it adds any alias, so aliases do not chain.
func (t *Table) addAliases(modelAliases map[string]string) {
	entries := map[string]nameEntry{}
	for _, name := range slices.Sorted(maps.Keys(modelAliases)) {
		target := strings.ToLower(strings.TrimSpace(modelAliases[name]))
		match := t.Resolve(target)
		entry := t.names[target]
		if entry.model == nil {
			entry = nameEntry{model: cmp.Or(match.entry, &model{name: match.Model}), target: target, isFast: match.IsFast}
		}
		entries[strings.ToLower(strings.TrimSpace(name))] = entry
	}
	maps.Copy(t.names, entries)
}
