package roo_test

import (
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/roo"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	storageDirectory = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/"
	taskDirectory    = storageDirectory + "tasks/t/"
)

// The first two requests precede 1 November 2025, which is 1761955200000.
const taskLog = `[
	{"ts":1761900000000,"type":"say","say":"text","text":"Tidy up."},
	{"ts":1761900001000,"type":"say","say":"api_req_started","text":"{\"apiProtocol\":\"anthropic\",\"tokensIn\":500,\"tokensOut\":1,\"cacheReads\":100,\"cacheWrites\":50}"},
	{"ts":1761900002000,"type":"say","say":"text","text":"A reply, which is no prompt."},
	{"ts":1761900003000,"type":"ask","ask":"tool","text":"{\"tool\":\"appliedDiff\",\"path\":\"a.go\"}"},
	{"ts":1761900004000,"type":"say","say":"api_req_started","text":"{\"apiProtocol\":\"openai\",\"tokensIn\":500,\"tokensOut\":2,\"cacheReads\":100}"},
	{"ts":1762000000000,"type":"say","say":"api_req_started","text":"{\"apiProtocol\":\"anthropic\",\"tokensIn\":500,\"tokensOut\":3,\"cacheReads\":100,\"cacheWrites\":50,\"cost\":0.5}"},
	{"ts":1762000001000,"type":"say","say":"api_req_started","text":"{\"apiProtocol\":\"anthropic\",\"tokensIn\":7,\"tokensOut\":4,\"cacheReads\":100}"},
	{"ts":1762000002000,"type":"say","say":"condense_context","contextCondense":{"cost":0.25,"prevContextTokens":900}}]`

// Roo Code logs a user message just after the start of its request.
const conversation = `[
	{"role":"user","ts":1761900001300,"content":[{"type":"text","text":"<environment_details>\n<model>sonnet</model>"}]},
	{"role":"assistant","ts":1761900002000,"content":"<environment_details><model>reply</model>"},
	{"role":"user","ts":1761900004300,"content":[{"text":"<model>prompt</model>"},{"text":"<environment_details><model>terminal</model><model>gpt-5</model>"}]},
	{"role":"user","ts":1762000000300,"content":"<environment_details><model>opus</model>"},
	{"role":"user","ts":1762000001300,"content":"<model>prompt</model>"}]`

func TestInputAndModelAreDecidedPerRequest(t *testing.T) {
	rows := sourcetest.ReadHome(t, roo.NewAdapter(), sourcetest.WriteHome(t, map[string]string{
		taskDirectory + "ui_messages.json":              taskLog,
		taskDirectory + "api_conversation_history.json": conversation,
		taskDirectory + "history_item.json":             `{"workspace":"/work/shop","parentTaskId":"p"}`,
	}))
	sourcetest.AssertEqual(t, []string{
		"01 t main parent=p sonnet 500/100/50/1",
		"04 t main parent=p gpt-5 400/100/0/2",
		"40 t main parent=p opus 350/100/50/3 usd=0.5",
		"41 t main parent=p opus 7/100/0/4",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{"03 t main parent=p appliedDiff edit"}, rows.FormatToolCalls())
	messages := sourcetest.ListRecords[schema.Message](rows)
	sourcetest.AssertEqual(t, 2, len(messages))
	sourcetest.AssertEqual(t, []string{"/work/shop", "p", "compaction"}, []string{messages[0].Project, messages[0].ParentSessionID, messages[1].Kind})
	sourcetest.AssertEqual(t, schema.Some(0.75), sourcetest.ListRecords[schema.ClientTotal](rows)[0].ReportedCostUSD)
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{taskDirectory + "ui_messages.json": taskLog})
	sourcetest.AssertNeverOpened(t, roo.NewAdapter(), home, storageDirectory+"secrets.json", storageDirectory+"settings/mcp_settings.json",
		storageDirectory+"../state.vscdb", taskDirectory+"checkpoints/ui_messages.json")
}

func FuzzTaskLog(f *testing.F) {
	sourcetest.Fuzz(f, roo.NewAdapter(), taskDirectory+"ui_messages.json", taskLog)
}
