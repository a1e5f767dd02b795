package config

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
)

// Settings are the assumptions that SQL reads as the columns of the one-row
// view settings.
type Settings struct {
	PreferLoggedCost bool `toml:"prefer_logged_cost" json:"prefer_logged_cost"`
	// OutputCapTokens is the size at which the agent truncates a command's output.
	OutputCapTokens int64 `toml:"output_cap_tokens" json:"output_cap_tokens"`
	// The fraction of prose that caveman is assumed to remove, and the input that its rules add to a response if their size is not logged.
	CavemanRatio          float64 `toml:"caveman_ratio" json:"caveman_ratio"`
	CavemanOverheadTokens int64   `toml:"caveman_overhead_tokens" json:"caveman_overhead_tokens"`
	// PrefixCharsPerToken applies to a subagent-tax pack that specifies no ratio.
	PrefixCharsPerToken float64 `toml:"prefix_chars_per_token" json:"prefix_chars_per_token"`
}

var defaultSettings = Settings{
	OutputCapTokens: 7500, // Claude Code's 30,000 characters
	CavemanRatio:    0.65, CavemanOverheadTokens: 1250,
	PrefixCharsPerToken: 6.4,
}

const maxOverheadTokens = 1e9

// Validate rejects settings that are out of range. The comparisons are negated to reject NaN too.
func (s *Settings) Validate() error {
	switch {
	case s.OutputCapTokens <= 0:
		return errors.New("output_cap_tokens must be above 0")
	case !(0 <= s.CavemanRatio && s.CavemanRatio <= 0.99):
		return errors.New("caveman_ratio must be from 0 to 0.99, such as 0.3 for a cut of 30%")
	case s.CavemanOverheadTokens <= 0 || s.CavemanOverheadTokens > maxOverheadTokens:
		return errors.New("caveman_overhead_tokens must be from 1 to a billion")
	case !(1 <= s.PrefixCharsPerToken && s.PrefixCharsPerToken <= 100):
		return errors.New("prefix_chars_per_token must be from 1 to 100")
	}
	return nil
}

// applyCavemanVariable reads $CAVEMAN_RULE_OVERHEAD_TOKENS as caveman does: a
// positive integer is applied, and anything else is ignored.
func (s *Settings) applyCavemanVariable() {
	tokens, err := strconv.ParseFloat(strings.TrimSpace(os.Getenv("CAVEMAN_RULE_OVERHEAD_TOKENS")), 64)
	if err == nil && 0 < tokens && tokens <= maxOverheadTokens && tokens == math.Trunc(tokens) {
		s.CavemanOverheadTokens = int64(tokens)
	}
}
