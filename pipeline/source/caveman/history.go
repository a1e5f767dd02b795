package caveman

import (
	"encoding/json"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// historyParser reads the snapshots that the statistics script appends.
type historyParser struct{}

// snapshot has the fields of every version of the script.
type snapshot struct {
	Milliseconds source.Count            `json:"ts"`
	SessionID    string                  `json:"session_id"`
	Mode         *string                 `json:"mode"`
	Model        string                  `json:"model"`
	Turns        *source.Count           `json:"turns"`
	Output       *source.Count           `json:"output_tokens"`
	CacheRead    *source.Count           `json:"cache_read_input_tokens"`
	OutputByMode map[string]source.Count `json:"output_tokens_by_mode"`
	Unattributed *source.Count           `json:"unattributed_output_tokens"`
	SavedTokens  *source.Count           `json:"est_saved_tokens"`
	SavedUSD     *float64                `json:"est_saved_usd"`
}

func (*historyParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var s snapshot
	if err := source.Decode(line.Bytes, &s); err != nil {
		return err
	}
	row := &schema.CavemanSnapshot{
		OccurredAt: schema.UnixMilli(s.Milliseconds.Int()), SessionID: s.SessionID, Mode: parseLoggedMode(s.Mode), Model: s.Model,
		Turns: s.Turns.Opt(), OutputTokens: s.Output.Opt(), CacheReadTokens: s.CacheRead.Opt(),
		UnattributedTokens: s.Unattributed.Opt(), ReportedSavedTokens: s.SavedTokens.Opt(),
	}
	if row.OccurredAt == 0 {
		return errMissingTime
	}
	if s.SavedUSD != nil {
		row.ReportedSavedUSD = schema.Some(max(*s.SavedUSD, 0))
	}
	if err := s.setOutputByMode(row); err != nil {
		return err
	}
	row.ID = schema.NewID("caveman-snapshot", schema.FormatInt(s.Milliseconds.Int()), s.SessionID, row.Mode,
		schema.FormatInt(row.Turns.Value), schema.FormatInt(row.OutputTokens.Value), schema.FormatInt(row.ReportedSavedTokens.Value))
	out.Add(row)
	return nil
}

// setOutputByMode stores the output by mode. The output of an unknown mode is unattributed.
func (s *snapshot) setOutputByMode(row *schema.CavemanSnapshot) error {
	if s.OutputByMode == nil {
		return nil
	}
	byMode := map[string]int64{}
	for name, tokens := range s.OutputByMode {
		if name == modeOff {
			name = "off"
		}
		if mode := parseMode(name); mode != "" {
			byMode[mode] += tokens.Int()
		} else {
			row.UnattributedTokens = schema.Some(row.UnattributedTokens.Value + tokens.Int())
		}
	}
	encoded, err := json.Marshal(byMode)
	row.OutputByMode = string(encoded)
	return err
}
