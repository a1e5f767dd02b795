package copilot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/copilot"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const workspaceDirectory = ".config/Code/User/workspaceStorage/w/"

const firstResult = `{"metadata":{"responseId":"r1","resolvedModel":"gpt","promptTokens":900,"outputTokens":5,"toolCallRounds":[` +
	`{"toolCalls":[{"name":"run_in_terminal","arguments":"{\"command\":\"npm test\"}"}]},{}]}}`

// An edit removes the second request. The fourth belongs to the CLI, and the fifth is unfinished.
const journal = `{"kind":0,"v":{"sessionId":"s","requests":[{"requestId":"a","timestamp":1797242400000,"modelId":"copilot/auto","message":{"text":"Fix it."}}]}}
{"kind":1,"k":["requests",0,"completionTokens"],"v":10}
{"kind":2,"k":["requests",0,"response"],"v":[{"value":"Done."}]}
{"kind":1,"k":["requests",0,"completionTokens"],"v":30}
{"kind":1,"k":["requests",0,"promptTokens"],"v":1}
{"kind":3,"k":["requests",0,"promptTokens"]}
{"kind":1,"k":["requests",0,"copilotCredits"],"v":12.5}
{"kind":1,"k":["requests",0,"result"],"v":` + firstResult + `}
{"kind":2,"k":["requests"],"v":[{"requestId":"b","timestamp":1797242401000,"modelId":"copilot/mini","promptTokens":70,"completionTokens":7,"result":{}}]}
{"kind":2,"k":["requests"],"i":1,"v":[{"requestId":"c","timestamp":1797242402000,"promptTokens":1,"copilotCredits":100,"result":{}}]}
{"kind":1,"k":["inputState","inputText"],"v":"A draft."}
{"kind":1,"k":["requests",1,"modelTotals"],"v":[{"model":"opus","inputTokens":700,"cachedTokens":600,"outputTokens":50}]}
{"kind":2,"k":["requests",1,"modelTotals"],"v":[{"model":"haiku","inputTokens":240,"outputTokens":10}]}
{"kind":2,"k":["requests"],"v":[{"requestId":"d","timestamp":1797242403000,"modelId":"copilotcli/gpt","promptTokens":1,"result":{}}]}
{"kind":2,"k":["requests"],"v":[{"requestId":"e","timestamp":1797242404000,"promptTokens":1}]}
`

const flatFork = `{"sessionId":"fork","requests":[
	{"requestId":"copy","timestamp":1797242500000,"completionTokens":30,"result":` + firstResult + `},
	{"requestId":"without counts","timestamp":1797242501000,"result":{}}]}`

func TestJournalIsReplayedAndForkCountsOnce(t *testing.T) {
	rows := sourcetest.NewIncrementalReader(t, copilot.Adapter{}, sourcetest.WriteHome(t, map[string]string{
		workspaceDirectory + "chatSessions/s.jsonl": journal, workspaceDirectory + "chatSessions/fork.json": flatFork,
	}))()
	sourcetest.AssertEqual(t, []string{
		"00 s main gpt 900/0/0/30 usd=0.125 sum", "01 s main mini 70/0/0/7",
		"02 s main haiku 240/0/0/10 usd=0.25 sum", "02 s main opus 100/600/0/50 usd=0.75 sum",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{"00 s main run_in_terminal shell npm"}, rows.FormatToolCalls())
}

func TestModelTotalsReplaceCallOfEarlierRun(t *testing.T) {
	const path = workspaceDirectory + "chatSessions/s.jsonl"
	home := sourcetest.WriteHome(t, map[string]string{path: journal[:strings.Index(journal, `{"kind":1,"k":["inputState"`)]})
	readRows := sourcetest.NewIncrementalReader(t, copilot.Adapter{}, home)
	sourcetest.AssertEqual(t, 3, len(readRows().FormatCalls()))
	if err := os.WriteFile(filepath.Join(home, path), []byte(journal), 0o600); err != nil {
		t.Fatal(err)
	}
	sourcetest.AssertEqual(t, 4, len(readRows().FormatCalls()))
}

func TestProjectIsWorkspaceDirectory(t *testing.T) {
	for uri, expected := range map[string]string{
		"file:///work/my%20shop": "/work/my shop", "file:///c%3A/work/shop": `C:\work\shop`, "vscode-remote://wsl%2Bubuntu/work/shop": "/work/shop",
	} {
		rows := sourcetest.ReadHome(t, copilot.Adapter{}, sourcetest.WriteHome(t, map[string]string{
			workspaceDirectory + "chatSessions/fork.json": flatFork, workspaceDirectory + "workspace.json": `{"folder":"` + uri + `"}`,
		}))
		sourcetest.AssertEqual(t, expected, sourcetest.ListRecords[schema.UsageEvent](rows)[0].Project)
	}
}

func FuzzJournal(f *testing.F) {
	sourcetest.Fuzz(f, copilot.Adapter{}, workspaceDirectory+"chatSessions/s.jsonl", journal)
}
