package export

import (
	"cmp"
	"fmt"

	"github.com/tokenlake/tokenlake/pipeline/lake"
)

// ValidateImport returns an error if from holds an export of w or of a copy of w. The
// pseudonyms could replace the real names, and rows with a derived key would count twice.
func ValidateImport(w *lake.Writer, from *lake.Lake) error {
	if from.Team == nil {
		return nil
	}
	secret, err := w.LoadExportSecret()
	if err != nil {
		return err
	}
	p := newPseudonymizer(secret)
	for _, e := range from.Team.Exports {
		if lineage := cmp.Or(e.Lineage, e.Owner); lineage == p.computeLineage(e.User) || lineage == p.computeLineage("") {
			return fmt.Errorf("%s holds this lake's own export, as %s, whose pseudonyms would replace your names: pass a new directory as --lake",
				from.Dir, e.User)
		}
	}
	return nil
}
