// Package measure launches coding clients against a loopback sink, captures the
// request that each sends for a one-line prompt, and writes the results as a pack.
package measure

import (
	"context"
	"os/exec"
	"runtime"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/measure/client"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
)

const timestampLayout = "2006-01-02T15:04:05.000Z"

// Options configures Run.
type Options struct {
	Recipes         []*client.Recipe
	OutputDirectory string
	// UserHome replaces the user's home directory if it is not empty.
	UserHome string
	// Timeout limits one launch. Grace is how long a client may run after its last expected request.
	Timeout, Grace time.Duration
	CharsPerToken  float64
	TrialCount     int64
	Isolate        bool
	Subagents      bool
	// CountTokensKey is an Anthropic API key. If it is empty, tokens are estimated and no request leaves the machine.
	CountTokensKey string
	ToolVersion    string
	Now            func() time.Time
	// OnLaunch is called before the first process of each client starts.
	OnLaunch func(*client.Recipe)
}

// Run measures the clients one at a time and writes the pack. A client's failure is reported
// in its row. If ctx ends, Run returns ctx's error and leaves an earlier pack unchanged.
func Run(ctx context.Context, options Options) (*pack.Report, error) {
	if err := pack.Claim(options.OutputDirectory); err != nil {
		return nil, err
	}
	report := &pack.Report{
		Tool: pack.FormatName, ToolVersion: options.ToolVersion, Date: options.Now().UTC().Format(timestampLayout),
		Basis: "inferred", Prompt: client.Prompt, Repeat: options.TrialCount,
	}
	report.Platform.OS, report.Platform.Arch = runtime.GOOS, runtime.GOARCH
	report.Calibration.CharsPerToken = options.CharsPerToken

	var files []pack.TrialFiles
	for _, recipe := range options.Recipes {
		m := measurement{Options: options, recipe: recipe}
		row := m.run(ctx)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row.Harness, row.Variant = recipe.Name, recipe.Variant(options.Isolate)
		report.Rows, files = append(report.Rows, row), append(files, m.files...)
	}
	return report, pack.Write(options.OutputDirectory, report, files, client.ListNames())
}

// CheckClient returns the executable of a client that can be launched, and otherwise the status and reason of its row.
// It starts no process.
func CheckClient(recipe *client.Recipe) (executable, status, reason string) {
	if recipe.UnmeasurableReason != "" {
		return "", pack.StatusUnmeasurable, recipe.UnmeasurableReason
	}
	executable, err := exec.LookPath(recipe.Name)
	if err != nil {
		return "", pack.StatusNotInstalled, ""
	}
	if err := recipe.CheckPolicyFiles(); err != nil {
		return "", pack.StatusRefused, err.Error()
	}
	return executable, pack.StatusOK, ""
}

// measurement is the state of all trials of one client.
type measurement struct {
	Options
	recipe     *client.Recipe
	executable string
	files      []pack.TrialFiles // by trial number - 1
}

func (m *measurement) run(ctx context.Context) pack.Row {
	executable, status, reason := CheckClient(m.recipe)
	if status != pack.StatusOK {
		return pack.Row{Status: status, Reason: reason}
	}
	m.executable = executable
	m.OnLaunch(m.recipe)
	version := m.detectVersion(ctx)
	row := m.runTrials(ctx)
	row.Version, row.TouchesRealConfig = version, m.recipe.UsesRealConfig(m.Isolate)
	if row.Primary == nil {
		return row
	}
	captures := m.files[row.Trial-1].Captures
	if row.TouchesRealConfig && row.Primary.HasDeferredMCPTools() {
		if loaded, files := m.runTrial(ctx, loadAllTools); loaded.Primary != nil {
			row.Primary.SetDeferredSchemaSizes(loaded.Primary)
			captures[pack.OnDemandDirectory] = files.Captures[pack.CapturesDirectory]
		}
	}
	row.Tokens = m.countTokens(ctx, row.Primary, captures[pack.CapturesDirectory])
	return row
}

// runTrials returns the median trial. It stops at the first trial without a capture,
// because that client may have sent its request to a real provider.
func (m *measurement) runTrials(ctx context.Context) pack.Row {
	mode := mainAgentOnly
	if m.Subagents && m.recipe.Spawner != nil {
		mode = spawnSubagents
	}
	var row pack.Row
	var successes []pack.Row
	for number := int64(1); number <= m.TrialCount; number++ {
		var files pack.TrialFiles
		row, files = m.runTrial(ctx, mode)
		row.Trial, files.Number = number, number
		m.files = append(m.files, files)
		if row.Primary == nil {
			break
		}
		successes = append(successes, row)
	}
	if len(successes) > 0 {
		lastTrial := row
		row = pack.SelectMedian(successes)
		if lastTrial.Primary == nil {
			row.Reason = "the last trial failed: " + lastTrial.Reason
			row.HarnessSaid, row.HarnessSaidLast = lastTrial.HarnessSaid, lastTrial.HarnessSaidLast
		}
	}
	row.Trials = int64(len(m.files))
	return row
}
