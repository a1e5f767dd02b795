package registry_test

import (
	"regexp"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/registry"
)

// A name is a directory name in the lake, and an element of comma-separated flags.
func TestDescriptorsAreValid(t *testing.T) {
	namePattern := regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	isRegistered := map[string]bool{}
	for _, d := range registry.ListDescriptors() {
		if !namePattern.MatchString(d.Name) || isRegistered[d.Name] || d.Version < 1 {
			t.Errorf("invalid or duplicate name %q, or invalid version %d", d.Name, d.Version)
		}
		if d.HasModelCalls && d.Limitations == "" {
			t.Errorf("%s logs model calls, but declares no Limitations", d.Name)
		}
		if d.HasTranscript && !d.HasEvents {
			t.Errorf("%s declares HasTranscript without HasEvents", d.Name)
		}
		isRegistered[d.Name] = true
	}
}
