package schema

import (
	"reflect"
	"slices"
	"testing"
)

func TestEveryColumnHasValidExportPolicy(t *testing.T) {
	for _, table := range Tables {
		for _, field := range reflect.VisibleFields(table.rowType) {
			index := slices.IndexFunc(table.Columns, func(c *Column) bool { return c.Name == field.Tag.Get("col") })
			if index < 0 {
				continue
			}
			c, declared := table.Columns[index], ExportPolicy(field.Tag.Get("share"))
			if declared != "" && declared != c.Share || c.Share != ExportPlain && validExportPolicies[c.Kind] == nil {
				t.Errorf("%s.%s has share:%q, expected an enum tag or one of %q", table.Name, c.Name, declared, validExportPolicies[c.Kind])
			}
		}
	}
}

func TestTextWithoutVocabularyIsSecret(t *testing.T) {
	for _, tag := range []reflect.StructTag{``, `share:"plain"`, `share:"misspelled"`} {
		if actual, _ := parseExportPolicy(&Column{Kind: Text}, tag); actual != ExportSecret {
			t.Errorf("the tag %q gives the policy %q, expected %q", tag, actual, ExportSecret)
		}
	}
}
