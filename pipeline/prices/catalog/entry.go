package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/prices"
)

// Entry is one provider's price for one model.
type Entry struct {
	Provider, Name string
	prices.Rates
	Notes     []string // what was not imported, and why
	IsInvalid bool
}

// tokenRates are absolute rates in USD per million tokens. Zero means not stated: catalogues
// write 0 both where there is no separate fee and where they know of none.
type tokenRates struct {
	Input        float64 `json:"input"`
	Output       float64 `json:"output"`
	CacheRead    float64 `json:"cache_read"`
	CacheWrite   float64 `json:"cache_write"`
	CacheWrite1h float64 `json:"-"`
}

// rawEntry is a catalogue's entry before its absolute rates are converted to multipliers.
type rawEntry struct {
	base, fast     tokenRates
	fastMultiplier float64
	steps          map[float64]tokenRates // by the prompt size above which they apply
	err            error                  // from decoding
}

// makerNames maps the catalogues' names for makers to those of the built-in table.
var makerNames = map[string]string{"gemini": "google", "moonshotai": "moonshot", "dashscope": "alibaba"}

const (
	maxRate      = 1e5
	maxThreshold = 1e8
	// ratioTolerance allows for rounding when two ratios of rates are compared.
	ratioTolerance = 0.01
)

func newEntry(provider, name string, raw rawEntry) Entry {
	provider = strings.ToLower(provider)
	e := Entry{Provider: cmp.Or(makerNames[provider], provider), Name: strings.ToLower(name)}
	if err := e.setRates(raw); err != nil {
		e.Rates, e.Notes, e.IsInvalid = prices.Rates{}, []string{err.Error() + ", so it was skipped"}, true
	}
	return e
}

func (e *Entry) setRates(raw rawEntry) error {
	base := raw.base
	switch {
	case raw.err != nil:
		return errors.New("a field has an unexpected type")
	case base.Input == 0 || base.Output == 0:
		return errors.New("it has no input or output rate")
	}
	e.BaseRates = prices.BaseRates{
		Input: toRate(base.Input), Output: toRate(base.Output), CacheRead: toRate(base.CacheRead),
		CacheWrite5m: toRate(base.CacheWrite), CacheWrite1h: toRate(base.CacheWrite1h), FastMultiplier: toRate(raw.fastMultiplier),
	}
	e.setSteps(raw)
	if raw.fast.Input != 0 && raw.fast.Output != 0 {
		input, output := raw.fast.Input/base.Input, raw.fast.Output/base.Output
		if math.Abs(input-output) > ratioTolerance*input {
			e.Notes = append(e.Notes, "its fast rates are not a single multiple of the standard rates, and were skipped")
		} else if input > 1 {
			e.FastMultiplier = cmp.Or(e.FastMultiplier, toRate(input))
		}
	}
	if base.CacheWrite1h != 0 && (base.CacheWrite1h < base.Input || base.CacheWrite1h > 4*base.Input) {
		e.CacheWrite1h, e.Notes = nil, append(e.Notes, "its cache_write_1h is not 1 to 4 times its input rate, and was skipped")
	}
	return e.validateRates()
}

// setSteps converts the long-context rates to multipliers. A step multiplies the cache rates as it does
// the input rate, so a cache rate that rises faster is dropped: it would be too low for long prompts.
func (e *Entry) setSteps(raw rawEntry) {
	var steps []prices.Step
	for _, threshold := range slices.Sorted(maps.Keys(raw.steps)) {
		rates := raw.steps[threshold]
		multiplier := rates.Input / raw.base.Input
		steps = append(steps, prices.Step{
			Threshold: threshold, InputMultiplier: roundRate(multiplier), OutputMultiplier: roundRate(rates.Output / raw.base.Output),
		})
		dropIfTooLow := func(column string, rate **float64, stepRate float64) {
			if *rate != nil && stepRate > **rate*multiplier*(1+ratioTolerance) {
				*rate, e.Notes = nil, append(e.Notes, "its "+column+" rises faster than its input rate for long prompts, and was skipped")
			}
		}
		dropIfTooLow("cache_read", &e.CacheRead, rates.CacheRead)
		dropIfTooLow("cache_write_5m", &e.CacheWrite5m, rates.CacheWrite)
	}
	e.SetSteps(steps)
}

func (e *Entry) validateRates() error {
	for i, values := range e.ListValues() {
		column, limit := prices.RateColumns[i], maxRate
		if column == "long_context_threshold" {
			limit = maxThreshold
		}
		for _, value := range values {
			if !(value > 0 && value <= limit) || limit == maxThreshold && value != math.Trunc(value) {
				return fmt.Errorf("its %s of %g is out of range", column, value)
			}
		}
	}
	return nil
}

// toRate returns nil for a rate that is not stated.
func toRate(value float64) *float64 {
	if value == 0 {
		return nil
	}
	return new(roundRate(value))
}

// roundRate removes floating-point error, such as that of 3e-7 * 1e6.
func roundRate(value float64) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 8, 64), 64)
	return value
}
