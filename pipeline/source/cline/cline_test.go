package cline_test

import (
	"slices"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/cline"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const sessionsDirectory = ".cline/data/sessions/"

const parentMessages = `
	{"id":"u1","role":"user","ts":1797242400000,"content":[{"type":"text","text":"<user_input mode=\"act\">Test it.</user_input>"}]},
	{"id":"m1","role":"assistant","ts":1797242401000,"modelInfo":{"id":"sonnet"},
		"metrics":{"inputTokens":1000,"cacheReadTokens":600,"cacheWriteTokens":300,"outputTokens":20,"cost":0.5},
		"content":[{"type":"tool_use","id":"t1","name":"run_commands","input":{"commands":["git status",{"command":"make"}]}},
			{"type":"tool_use","id":"t2","name":"read_files","input":{"files":[{"path":"a.go"}]}}]},
	{"id":"u2","role":"user","ts":1797242402000,"content":[
		{"type":"tool_result","tool_use_id":"t1","content":[{"result":"ok\n","success":true},{"result":"","success":false}]},
		{"type":"tool_result","tool_use_id":"t2","content":"package a"}]}`

func TestCLICountsForksAndSubagentsOnce(t *testing.T) {
	rows := sourcetest.ReadHome(t, cline.Adapter{}, sourcetest.WriteHome(t, map[string]string{
		sessionsDirectory + "top/top.json":          `{"started_at":"2026-12-14T10:00:00Z","cwd":"/work/shop","metadata":{"git":{"branch":"main"}}}`,
		sessionsDirectory + "top/top.messages.json": `{"sessionId":"top","messages":[` + parentMessages + `]}`,
		sessionsDirectory + "top/agent_a.messages.json": `{"agent":"subagent","sessionId":"top__a","origin":{"parentThreadId":"top"},"messages":[
			{"id":"m1","role":"assistant","ts":1797242401500,"modelInfo":{"id":"haiku"},"metrics":{"inputTokens":10,"outputTokens":1}}]}`,
		sessionsDirectory + "fork/fork.json":            `{"started_at":"2026-12-14T11:00:00Z","metadata":{"fork":{"forkedFromSessionId":"top"}}}`,
		sessionsDirectory + "fork/fork.compaction.json": `{"messages":[{"id":"c","role":"assistant","ts":1797242401000,"metrics":{"inputTokens":1}}]}`,
		sessionsDirectory + "fork/fork.messages.json": `{"sessionId":"fork","messages":[` + parentMessages + `,
			{"id":"m2","role":"assistant","ts":1797246001000,"modelInfo":{"id":"opus"},"metrics":{"inputTokens":30,"outputTokens":3}}]}`,
	}))
	sourcetest.AssertEqual(t, []string{
		"01 fork main parent=top opus 30/0/0/3", "01 top main sonnet 100/600/300/20 usd=0.5", "01 top subagent agent=top__a haiku 10/0/0/1",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"01 top main read_files read bytes=9", "01 top main run_commands shell git bytes=3", "01 top main run_commands shell make bytes=0 failed",
	}, rows.FormatToolCalls())
	prompts := sourcetest.ListRecords[schema.Message](rows)
	sourcetest.AssertEqual(t, []any{1, int64(len("Test it.")), "/work/shop", "main"},
		[]any{len(prompts), prompts[0].TextLength.Value, prompts[0].Project, prompts[0].GitBranch})
}

const storageDirectory = "Library/Application Support/Windsurf/User/globalStorage/saoudrizwan.claude-dev/"

const taskLog = `[
	{"ts":1797242400000,"type":"say","say":"task","text":"Rename it."},
	{"ts":1797242401000,"type":"say","say":"api_req_started","text":"{\"request\":\"Rename it.\"}"},
	{"ts":1797242402000,"type":"say","say":"api_req_finished","text":"{\"tokensIn\":500,\"tokensOut\":1,\"cacheReads\":100,\"cacheWrites\":50}"},
	{"ts":1797242403000,"type":"ask","ask":"command","text":"lsREQ_APP"},
	{"ts":1797242404000,"type":"say","say":"use_mcp_server","text":"{\"serverName\":\"github\",\"toolName\":\"get_issue\"}"},
	{"ts":1797242405000,"type":"say","say":"api_req_started","modelInfo":{"providerId":"openai","modelId":"gpt-5"},
		"text":"{\"tokensIn\":500,\"tokensOut\":2,\"cacheReads\":100,\"cacheWrites\":400}"},
	{"ts":1797242406000,"type":"say","say":"subagent_usage","text":"{\"tokensIn\":900,\"tokensOut\":3,\"cost\":0.25}"},
	{"ts":1797242407000,"type":"say","say":"deleted_api_reqs","text":"{\"tokensIn\":40,\"tokensOut\":4}"},
	{"ts":1797242408000,"type":"say","say":"api_req_started","text":"{\"tokensIn\":0,\"cancelReason\":\"user_cancelled\"}"},
	{"ts":1797242409000,"type":"say","say":"tool","partial":true,"text":"{\"tool\":\"readFile\"}"}]`

func TestExtensionCountsRequestsAndTotalsDeletedOnes(t *testing.T) {
	rows := sourcetest.ReadHome(t, cline.Adapter{}, sourcetest.WriteHome(t, map[string]string{
		storageDirectory + "tasks/t/ui_messages.json":   taskLog,
		storageDirectory + "tasks/t/task_metadata.json": `{"model_usage":[{"ts":1797242400500,"model_id":"sonnet"},{"ts":1797242401001,"model_id":"opus"}]}`,
		storageDirectory + "state/taskHistory.json":     `[{"id":"t","cwdOnTaskInitialization":"/work/shop"}]`,
	}))
	sourcetest.AssertEqual(t, []string{
		"01 t main sonnet 500/100/50/1", "05 t main gpt-5 400/100/0/2", "06 t subagent agent=1797242406000 gpt-5 900/0/0/3 usd=0.25 sum",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{"03 t main command shell ls", "04 t main mcp__github__get_issue other"}, rows.FormatToolCalls())
	total := sourcetest.ListRecords[schema.ClientTotal](rows)[0]
	sourcetest.AssertEqual(t, []any{int64(500 + 400 + 900 + 40), int64(10), "/work/shop"}, []any{total.InputTokens, total.OutputTokens, total.Project})
	sourcetest.AssertEqual(t, schema.KindInterruption, sourcetest.ListRecords[schema.Message](rows)[1].Kind)
}

func TestVariablesAddRoots(t *testing.T) {
	for variable, expected := range map[string]string{"CLINE_DIR": "x/data/sessions", "CLINE_DATA_DIR": "x/sessions", "CLINE_SESSION_DATA_DIR": "x"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "~/x")
			env := source.Env{Home: t.TempDir()}
			if roots := (cline.Adapter{}).ListRoots(env); !slices.Contains(roots, source.Root{Path: env.JoinHome(expected)}) {
				t.Errorf("roots %v do not include %s", roots, expected)
			}
		})
	}
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{
		storageDirectory + "tasks/t/ui_messages.json": taskLog, sessionsDirectory + "top/top.messages.json": `{"messages":[` + parentMessages + `]}`,
	})
	sourcetest.AssertNeverOpened(t, cline.Adapter{}, home, ".cline/data/settings/providers.json", ".cline/data/secrets.json",
		storageDirectory+"secrets.json", storageDirectory+"settings/cline_mcp_settings.json", storageDirectory+"../state.vscdb")
}

func FuzzMessages(f *testing.F) {
	sourcetest.Fuzz(f, cline.Adapter{}, sessionsDirectory+"top/top.messages.json", `{"messages":[`+parentMessages+`]}`)
}

func FuzzTaskLog(f *testing.F) {
	sourcetest.Fuzz(f, cline.Adapter{}, storageDirectory+"tasks/t/ui_messages.json", taskLog)
}
