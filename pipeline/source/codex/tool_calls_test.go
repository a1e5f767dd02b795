package codex_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const firstID, secondID = "call_aaaaaaaaaaaaaaaaaaaa", "call_bbbbbbbbbbbbbbbbbbbb"

func newFunctionCall(id, name, arguments string) line {
	return newResponseItem("function_call", fmt.Sprintf(`"call_id":%q,"name":%q,"arguments":%s`, id, name, quoteJSON(arguments)))
}

func newCustomCall(id, name, input string) line {
	return newResponseItem("custom_tool_call", fmt.Sprintf(`"call_id":%q,"name":%q,"input":%s`, id, name, quoteJSON(input)))
}

func newShellCall(id, command string) line {
	return newFunctionCall(id, "exec_command", `{"cmd":`+quoteJSON(command)+`}`)
}
func newScriptCall(id, code string) line { return newCustomCall(id, "exec", code) }

func newOutput(id, text string) line {
	return newResponseItem("function_call_output", fmt.Sprintf(`"call_id":%q,"output":%s`, id, quoteJSON(text)))
}

func newCommandItem(id, command string, exitCode int, output string) line {
	return newEvent("item_completed", fmt.Sprintf(
		`"item":{"type":"CommandExecution","id":%q,"command":["/bin/bash","-lc",%s],"exit_code":%d,"aggregated_output":%q}`, id, quoteJSON(command), exitCode, output))
}

func formatToolCalls(rows *sourcetest.Rows) (formatted []string) {
	for _, c := range sourcetest.ListRecords[schema.ToolCall](rows) {
		formatted = append(formatted, joinFields(c.ToolName, c.ToolClass, c.Program, c.Subcommand,
			"bytes="+formatOptional(c.ResultBytes), "error="+formatOptional(c.IsError), "rtk="+formatOptional(c.RewrittenToRTK)))
	}
	return formatted
}

func TestToolCalls(t *testing.T) {
	for name, test := range map[string]struct {
		lines    []line
		expected []string
	}{
		"every form of a direct command": {
			[]line{
				newShellCall("call_0", "git status"), newOutput("call_0", "Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\n"),
				newFunctionCall("call_0", "shell_command", `{"command":"make"}`), newOutput("call_0", "Exit code: 0\nOutput:\nExit code: 1"),
				newFunctionCall(firstID, "shell", `{"command":["bash","-lc","go test"]}`), newOutput(firstID, `{"output":"","metadata":{"exit_code":1}}`),
				newResponseItem("local_shell_call", `"call_id":"call_1","action":{"command":["grep","a; rm b"]}`),
			},
			[]string{
				"exec_command shell git status bytes=70 error=true", "shell_command shell make bytes=33 error=false",
				"shell shell go test bytes=40 error=true", "local_shell shell grep",
			},
		},
		"an exit code within a tool's output is ignored": {
			[]line{newFunctionCall(firstID, "read_file", `{}`), newOutput(firstID, "$ npm test\nProcess exited with code 1\n")},
			[]string{"read_file read bytes=38 error=false"},
		},
		"a call and its item are one row, in either order": {
			[]line{newShellCall(firstID, "ls"), newCommandItem(firstID, "ls", 0, "long output"), newOutput(firstID, "cut"), newShellCall(secondID, "make"), newOutput(secondID, "running"), newCommandItem(secondID, "make", 2, "")},
			[]string{"exec_command shell ls bytes=3 error=false", "exec_command shell make bytes=7 error=true"},
		},
		"a script's commands divide its output, in any order of completion": {
			[]line{
				newScriptCall(firstID, `await Promise.all([tools.exec_command({cmd: "make"}), tools.exec_command({workdir: "a", 'cmd': 'git \x6cog'})])`),
				newCommandItem("exec-1", "git log", 0, "12345678"), newCommandItem("exec-2", "make", 1, ""), newOutput(firstID, "12345678901234567890"),
			},
			[]string{"exec_command shell make bytes=2 error=true", "exec_command shell git log bytes=18 error=false"},
		},
		"a loop": {
			[]line{newScriptCall(firstID, "for (const cmd of all) await tools.exec_command({cmd})"), newCommandItem("exec-1", "ls", 0, ""), newCommandItem("exec-2", "pwd", 0, ""), newOutput(firstID, "1234")},
			[]string{"exec_command shell ls bytes=2 error=false", "exec_command shell pwd bytes=2 error=false"},
		},
		"a command that completes after its script": {
			[]line{
				newScriptCall(firstID, `tools.exec_command({cmd: "make"})`), newOutput(firstID, "a"),
				newScriptCall(secondID, `tools.write_stdin({session_id: 1})`), newCommandItem("exec-1", "make", 1, "abc"), newOutput(secondID, "abc"),
			},
			[]string{"exec_command shell make bytes=1 error=true", "write_stdin other bytes=3 error=false"},
		},
		"scripts without items": {
			[]line{
				newScriptCall(firstID, "// tools.a()\ntext('tools.b()'); my.tools.c(); tools.exec_command({cmd: `ls`}); tools.exec_command({cmd: 'rm' + x})"), newOutput(firstID, "12"),
				newScriptCall(secondID, "text(1 +)"), newOutput(secondID, "Script failed"),
			},
			[]string{"exec_command shell ls bytes=1", "exec_command shell bytes=1", "exec other bytes=13 error=true"},
		},
		"a hook rewrites commands to use rtk": {
			[]line{
				newShellCall(firstID, "ls"), newCommandItem(firstID, "rtk ls", 0, ""), newOutput(firstID, ""),
				newScriptCall(secondID, `tools.exec_command({cmd: "git log"})`), newCommandItem("exec-1", "rtk git log", 0, ""), newOutput(secondID, ""),
			},
			[]string{"exec_command shell ls bytes=0 error=false rtk=true", "exec_command shell git log bytes=0 error=false rtk=true"},
		},
		"items without a call": {
			[]line{newCommandItem("exec-1", "ls", 0, "ab"), newEvent("item_completed", `"item":{"type":"CommandExecution","id":"u","source":"user_shell"}`)},
			[]string{"exec_command shell ls bytes=2 error=false"},
		},
		"other tools": {
			[]line{
				newResponseItem("function_call", `"call_id":"c","namespace":"mcp__docs","name":"read_file"`), newFunctionCall(firstID, "view_image", `{"path":"a.png"}`),
				newResponseItem("web_search_call", `"status":"completed"`),
			},
			[]string{"mcp__docs__read_file other", "view_image read", "web_search search error=false"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.AssertEqual(t, test.expected, formatToolCalls(threads{1: append([]line{newSessionMeta(1, "0.169.0", paginated), newTurn(2)}, test.lines...)}.readRows(t)))
		})
	}
}

func TestPatchesAreEdits(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: cart.go\n+tools.shell({})\n*** End Patch"
	actual := sourcetest.ListRecords[schema.ToolCall](threads{1: {
		newCustomCall("a", "apply_patch", patch), newFunctionCall("b", "apply_patch", `{"input":`+quoteJSON(patch)+`}`),
		newFunctionCall("c", "shell", `{"command":["apply_patch",`+quoteJSON(patch)+`]}`), newShellCall("d", "apply_patch <<'EOF'\n"+patch+"\nEOF"),
		newScriptCall("e", "tools.apply_patch("+quoteJSON(patch)+")"), newScriptCall("f", "const p = `"+patch+"`; tools.apply_patch(p)"),
	}}.readRows(t))
	sourcetest.AssertEqual(t, 6, len(actual))
	for _, c := range actual {
		sourcetest.AssertEqual(t, "apply_patch edit "+formatOptional(schema.HashPath(newUUID(1), "cart.go")), joinFields(c.ToolName, c.ToolClass, formatOptional(c.PathHash)))
	}
}

func TestCopiedAndForwardedCommandsCountOnce(t *testing.T) {
	call, result := newScriptCall(firstID, `tools.exec_command({cmd: "ls"})`), newOutput(firstID, "a")
	reviewItem := newEvent("item_completed", `"thread_id":"`+newUUID(70)+`","item":{"type":"CommandExecution","id":"exec-2","command":["pwd"]}`)
	rows := threads{
		1:  {newSessionMeta(1, "0.169.0", paginated), newTurn(2), call, newCommandItem("exec-1", "ls", 0, "a"), result, reviewItem},
		60: {newSessionMeta(60, "0.169.0", paginated+formatFork(1)+formatSpawn(1, 1)), newSessionMeta(1, "0.169.0", ""), newTurn(2), call, result},
	}.readRows(t)
	sourcetest.AssertEqual(t, []string{"exec_command shell ls bytes=1 error=false"}, formatToolCalls(rows))
	sourcetest.AssertEqual(t, "main session=1", formatAttribution(sourcetest.ListRecords[schema.ToolCall](rows)[0].Attribution))
}

func TestMessages(t *testing.T) {
	newUserMessage := func(text string) line {
		return newResponseItem("message", `"role":"user","content":[{"text":`+quoteJSON(text)+`}]`)
	}
	aborted := newEvent("turn_aborted", `"reason":"interrupted"`)
	shared := []line{newSessionMeta(1, "0.130.0", ""), newTurn(2), newUserMessage("<environment_context>…"), newUserMessage("Undo this"), newPrompt("Undo this"), newTokenCount(100, 100)}
	var actual []string
	for _, m := range sourcetest.ListRecords[schema.Message](threads{
		1: slices.Concat(shared, []line{
			aborted, newTurn(30), newEvent("item_completed", `"item":{"type":"UserMessage","content":[{"text":"Undo this"},{"type":"image"}]}`),
			newTokenCount(200, 300), {"compacted", `"message":"so far"`},
		}),
		60: slices.Concat([]line{newSessionMeta(60, "0.130.0", formatFork(1)+formatSpawn(1, 1))}, shared, []line{aborted, newTurn(60), newPrompt("Look")}),
	}.readRows(t)) {
		actual = append(actual, joinFields(m.Kind, formatOptional(m.TextLength), "markers="+formatOptional(m.MarkerLength), m.KeywordClass,
			"repeats="+formatOptional(m.RepeatsPrevious), "context="+formatOptional(m.ContextTokens), formatAttribution(m.Attribution)))
	}
	sourcetest.AssertEqual(t, []string{
		"framework 22 markers=22 main session=1",
		"prompt 9 markers=0 undo repeats=false main session=1",
		"interruption main session=1",
		"prompt 9 markers=0 undo repeats=true main session=1",
		"compaction context=110 main session=1",
		"prompt 4 markers=0 subagent session=1 agent=60 explorer",
	}, actual)
}
