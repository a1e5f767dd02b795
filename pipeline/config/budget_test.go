package config_test

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/config"
)

func TestParseUSD(t *testing.T) {
	for text, expected := range map[string]float64{"200": 200, " $12.50": 12.5, "0.005": 0.005, "1000.000": 1000, "1.0000": 1} {
		if actual, err := config.ParseUSD(text); err != nil || actual != expected {
			t.Errorf("%q: actual %v (%v), expected %v", text, actual, err, expected)
		}
	}
	for _, text := range []string{"1,000", "1.000", "$25.000", "1.000.000", "1.000,50", "12,50", "", "0", "-5", "NaN", "inf"} {
		if actual, err := config.ParseUSD(text); err == nil {
			t.Errorf("%q: actual %v, expected an error", text, actual)
		}
	}
}
