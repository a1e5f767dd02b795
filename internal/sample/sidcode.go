package sample

import "time"

var sidCode = &agent{
	source: "sid-code", models: []weighted[*model]{{50, glm}, {25, kimi}, {25, sonnet}},
	writeTranscript: writeSidEvents, writeSharedFiles: writeSidLedger,
}

func getSidSessionID(run *clientRun) string {
	return run.start.UTC().Format("20060102-150405-") + run.id[:8]
}

// getSidProtocol returns the value that sid-code logs as the provider.
func getSidProtocol(m *model) string {
	return selectIf(m.provider == "anthropic", "anthropic", "openai")
}

func writeSidEvents(h *home, run *clientRun) error {
	id, protocol := getSidSessionID(run), getSidProtocol(run.model)
	return h.appendFile(".sid-code/trajectories/sessions/"+id+"/events.jsonl", run.end, func(f logFile) {
		writeEvent := func(name string, at time.Time, format string, args ...any) {
			f.printf(`{"event":%q,"session_id":%q,"timestamp":"%s","cwd":%q,"data":{`, name, id, formatTimestamp(at), run.project.getDirectory())
			f.printf(format+"}}\n", args...)
		}
		writeEvent("SessionStart", run.start, `"source":"startup","model":%q,"permission_mode":"default"`, run.model.name)
		for i, c := range run.calls {
			u := c.usage
			input := selectIf(protocol == "anthropic", u.Input, u.sumPrompt())
			writeEvent("BeforeModel", c.requestedAt, `"model":%q,"index":%d,"msg_count":%d`, run.model.name, i+1, 2*i+1)
			writeEvent("BilledRequest", c.at, `"fetch_id":"f%d-%d","index":%[1]d,"model":%[3]q,"provider":%q,"accounted":true,"charged":false,"input_tokens":%d,"output_tokens":%d,"cache_read_tokens":%d,"cache_creation_tokens":%d`,
				i+1, c.requestedAt.UnixMilli(), run.model.name, protocol, input, u.Output, u.CacheRead, u.sumCacheWrites())
			writeEvent("AfterModelRaw", c.at, `"index":%d,"model":%q,"usage":{"input_tokens":%d,"output_tokens":%d,"cache_read":%d,"cache_creation":%d},"elapsed_ms":%d,"provider":%q`,
				i+1, run.model.name, input, u.Output, u.CacheRead, u.sumCacheWrites(), c.at.Sub(c.requestedAt).Milliseconds(), protocol)
		}
	})
}

func writeSidLedger(h *home, run *clientRun) error {
	u, m := run.totals[0].Tokens, run.model
	return h.appendFile(".sid-code/usage-ledger.jsonl", run.end, func(f logFile) {
		f.printf(`{"ts":%d,"sessionId":%q,"model":%q,"provider":%q,"promptTotal":%d,"cacheHit":%d,"cacheWrite":%d,"uncachedInput":%d,"output":%d,"costUSD":%.8f,"savingsUSD":%.8f,"durationMs":%d,"endpointHost":"gateway.example.com","appVersion":"0.1.640"}`+"\n",
			run.end.Unix(), getSidSessionID(run), m.name, getSidProtocol(m), u.sumPrompt(), u.CacheRead, u.sumCacheWrites(), u.Input, u.Output,
			m.computeCost(u), max(0, m.computeCost(Tokens{Input: u.sumPrompt(), Output: u.Output})-m.computeCost(u)), run.end.Sub(run.start).Milliseconds())
	})
}
