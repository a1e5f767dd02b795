package prices

// BaseRates are the rates of a row that SQL reads as columns, in USD per million tokens.
// A nil rate is unknown, not zero. The long-context fields describe the first step.
type BaseRates struct {
	Input                *float64 `json:"input,omitempty"`
	CacheRead            *float64 `json:"cache_read,omitempty"`
	CacheWrite5m         *float64 `json:"cache_write_5m,omitempty"`
	CacheWrite1h         *float64 `json:"cache_write_1h,omitempty"`
	Output               *float64 `json:"output,omitempty"`
	LongContextThreshold *float64 `json:"long_context_threshold,omitempty"`
	LongInputMultiplier  *float64 `json:"long_input_multiplier,omitempty"`
	LongOutputMultiplier *float64 `json:"long_output_multiplier,omitempty"`
	FastMultiplier       *float64 `json:"fast_multiplier,omitempty"`
}

// Rates are all the rates of a row.
type Rates struct {
	BaseRates
	// FurtherSteps are the long-context steps after the first, in ascending order of threshold.
	FurtherSteps []Step `json:"further_long_context_steps,omitempty"`
}

// Step multiplies all the rates of a request whose prompt has more than Threshold tokens.
type Step struct {
	Threshold        float64 `json:"long_context_threshold"`
	InputMultiplier  float64 `json:"long_input_multiplier"`
	OutputMultiplier float64 `json:"long_output_multiplier"`
}

// ListSteps returns all the long-context steps, in ascending order of threshold.
func (r *Rates) ListSteps() []Step {
	if r.LongContextThreshold == nil {
		return nil
	}
	return append([]Step{{*r.LongContextThreshold, *r.LongInputMultiplier, *r.LongOutputMultiplier}}, r.FurtherSteps...)
}

// SetSteps stores steps in rates that have none. They must be in ascending order of threshold.
func (r *Rates) SetSteps(steps []Step) {
	if len(steps) > 0 {
		first := steps[0]
		r.LongContextThreshold, r.LongInputMultiplier, r.LongOutputMultiplier = &first.Threshold, &first.InputMultiplier, &first.OutputMultiplier
		r.FurtherSteps = steps[1:]
	}
}

// RateColumns are the columns of a prices file that hold Rates.
var RateColumns = Columns[5 : len(Columns)-1]

// ListValues returns the numbers in each of RateColumns: none for an unknown rate,
// and one per step in a long-context column.
func (r *Rates) ListValues() [][]float64 {
	var thresholds, inputMultipliers, outputMultipliers []float64
	for _, step := range r.ListSteps() {
		thresholds = append(thresholds, step.Threshold)
		inputMultipliers = append(inputMultipliers, step.InputMultiplier)
		outputMultipliers = append(outputMultipliers, step.OutputMultiplier)
	}
	return [][]float64{
		toSlice(r.Input), toSlice(r.CacheRead), toSlice(r.CacheWrite5m), toSlice(r.CacheWrite1h), toSlice(r.Output),
		thresholds, inputMultipliers, outputMultipliers, toSlice(r.FastMultiplier),
	}
}

func toSlice(rate *float64) []float64 {
	if rate == nil {
		return nil
	}
	return []float64{*rate}
}
