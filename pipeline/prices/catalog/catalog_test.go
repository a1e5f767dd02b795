package catalog_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/prices/catalog"
)

const (
	modelsDev = `{"openai":{"models":{"gpt-5":{"cost":{"input":9,"output":90,"tiers":[{"input":18,"output":135,"tier":{"size":1000}}]}}}}}`
	liteLLM   = `{"gpt-9":{"litellm_provider":"openai","mode":"chat","input_cost_per_token":1e-6,"output_cost_per_token":2e-6,` +
		`"input_cost_per_token_above_8k_tokens":2e-6,"output_cost_per_token_above_8k_tokens":3e-6}}`
)

func TestLoadReadsURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api.json":
			fmt.Fprint(w, modelsDev)
		case "/page":
			fmt.Fprint(w, "<html>")
		case "/aborted":
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	c, err := catalog.Load(t.Context(), server.URL+"/api.json")
	if err != nil || c.Format != "models.dev" || *c.Entries[0].Output != 90 {
		t.Errorf("actual catalogue %+v, error %v", c, err)
	}
	for path, expected := range map[string]string{"/page": "/page:1: not valid JSON", "/missing": "/missing: 404 Not Found", "/aborted": "/aborted: EOF"} {
		_, err := catalog.Load(t.Context(), server.URL+path+"?token=secret")
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: actual error %v, expected %q without the query", path, err, expected)
		}
	}
}

// FuzzImport checks that an import writes a valid file, and that a second import changes nothing.
func FuzzImport(f *testing.F) {
	f.Add(modelsDev)
	f.Add(liteLLM)
	now := time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, data string) {
		c, err := catalog.Parse("catalog.json", []byte(data))
		if err != nil {
			return
		}
		plan, err := c.PlanImport(nil, now)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := prices.AppendRows(nil, nil, plan.ListRows(c.Format))
		rows, err := prices.Parse("prices.csv", text)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := c.PlanImport(rows, now.Add(time.Second)); err != nil || len(again.Changes) > 0 {
			t.Errorf("a second import gives %+v, error %v", again, err)
		}
	})
}
