package codex

import "github.com/tokenlake/tokenlake/pipeline/source"

// record is a rollout line of any type.
type record struct {
	Timestamp string       `json:"timestamp"`
	Ordinal   source.Count `json:"ordinal"`
	Type      string       `json:"type"`
	Payload   payload      `json:"payload"`
}

// payload is the union of the fields that the parser uses from all record types.
type payload struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	TurnID   string `json:"turn_id"`

	Model      string     `json:"model"`
	Effort     source.Raw `json:"effort"`
	Cwd        string     `json:"cwd"`
	WorldState source.Raw `json:"state"`
	Settings   struct {
		Model       string `json:"model"`
		Provider    string `json:"model_provider_id"`
		ServiceTier string `json:"service_tier"`
	} `json:"thread_settings"`

	SessionID  string `json:"session_id"`
	ResponseID string `json:"response_id"`
	Usage      usage  `json:"usage"`
	Info       struct {
		Total usage  `json:"total_token_usage"`
		Last  *usage `json:"last_token_usage"`
	} `json:"info"`
	RateLimits           source.Raw `json:"rate_limits"`
	CompactionResponseID string     `json:"compaction_response_id"`
	ApprovalUsage        usage      `json:"token_usage"`
	Approval             *struct {
		Model  string `json:"model"`
		TurnID string `json:"parent_turn_id"`
	} `json:"guardian"`

	Role             string     `json:"role"`
	Message          source.Raw `json:"message"`
	Content          source.Raw `json:"content"`
	Summary          source.Raw `json:"summary"`
	EncryptedContent source.Raw `json:"encrypted_content"`
	Reason           source.Raw `json:"reason"`

	CallID    string     `json:"call_id"`
	Name      string     `json:"name"`
	Namespace string     `json:"namespace"`
	Arguments source.Raw `json:"arguments"`
	Input     source.Raw `json:"input"`
	Action    source.Raw `json:"action"`
	Status    source.Raw `json:"status"`
	Output    source.Raw `json:"output"`

	Item        item         `json:"item"`
	StartedAtMs source.Count `json:"started_at_ms"`
}

// item is a completed step of a turn. Only paginated rollouts log items.
type item struct {
	Type     string       `json:"type"`
	ID       string       `json:"id"`
	Content  source.Raw   `json:"content"`
	Command  source.Raw   `json:"command"`
	Source   source.Raw   `json:"source"`
	Status   source.Raw   `json:"status"`
	ExitCode source.Count `json:"exit_code"`
	Output   source.Raw   `json:"aggregated_output"`
}

// getType returns the record's type, or the payload's type if the record only wraps it.
func (r *record) getType() string {
	if r.Type == "event_msg" || r.Type == "response_item" {
		return r.Payload.Type
	}
	return r.Type
}

// decodeStringField returns the string at key in a JSON object, or "".
func decodeStringField(object source.Raw, key string) string {
	var fields map[string]source.Raw
	_ = source.Decode(object, &fields) // any other value has no fields
	return fields[key].Text()
}

type contentPart struct {
	Type string     `json:"type"`
	Text source.Raw `json:"text"`
}

func (c contentPart) isImage() bool { return c.Type == "input_image" }

// decodeParts decodes content that is either a string or an array of parts.
func decodeParts(content source.Raw) (parts []contentPart) {
	if content.IsString() {
		return []contentPart{{Text: content}}
	}
	if content.IsArray() {
		_ = source.Decode(content, &parts) // images and unknown parts have no text
	}
	return parts
}
