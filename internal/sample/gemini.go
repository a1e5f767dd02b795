package sample

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

var gemini = &agent{
	source: "gemini", models: []weighted[*model]{{60, geminiFlash}, {40, geminiNeon}},
	hasReasoning: true, hasToolCalls: true, writeTranscript: writeGemini,
	writeSharedFiles: func(h *home, run *clientRun) error {
		return h.replaceFile(".gemini/tmp/"+run.project.name+"/.project_root", run.start, "%s", run.project.getDirectory())
	},
}

func writeGemini(h *home, run *clientRun) error {
	name := fmt.Sprintf(".gemini/tmp/%s/chats/session-%s-%s.jsonl", run.project.name, run.start.UTC().Format("2006-01-02T15-04"), run.id[:8])
	return h.appendFile(name, run.end, func(f logFile) {
		ids := newRandomSource(run.seed, 0)
		f.printf(`{"sessionId":%q,"projectHash":"%x","startTime":"%s","lastUpdated":"%[3]s","kind":"main"}`+"\n",
			run.id, sha256.Sum256([]byte(run.project.getDirectory())), formatTimestamp(run.start))
		const user = `{"id":"%s","timestamp":"%s","type":"user","content":[%s]}` + "\n"
		for _, c := range run.calls {
			if c.prompt != "" {
				f.printf(user, ids.drawUUID(), formatTimestamp(c.requestedAt), `{"text":"`+c.prompt+`"}`)
			}
			u := c.usage
			thoughts := selectIf(c.thinking == "", "", `{"subject":"Planning","description":"`+c.thinking+`"}`)
			message := fmt.Sprintf(`{"id":"%s","timestamp":"%s","type":"gemini","content":"%s","thoughts":[%s],"tokens":{"input":%d,"output":%d,"cached":%d,"thoughts":%d,"tool":0,"total":%d},"model":%q`,
				ids.drawUUID(), formatTimestamp(c.at), c.reply, thoughts, u.sumPrompt(), u.Output-u.Reasoning, u.CacheRead, u.Reasoning, u.sumPrompt()+u.Output, run.model.name)
			f.printf("%s}\n"+`{"$set":{"lastUpdated":"%s"}}`+"\n", message, formatTimestamp(c.at))
			if len(c.tools) == 0 {
				continue
			}
			// The message is written again once its tools have finished.
			var calls, responses []string
			for _, t := range c.tools {
				name := t.getName("run_shell_command", "read_file", "replace", "grep_search", "")
				response := fmt.Sprintf(`{"functionResponse":{"id":"%s","name":%q,"response":{"output":"%s"}}}`, t.id, name, t.result)
				responses = append(responses, response)
				calls = append(calls, fmt.Sprintf(`{"id":"%s","name":%q,"args":%s,"result":[%s],"status":%q,"timestamp":"%s"}`,
					t.id, name, t.formatArguments("command", "file_path"), response, selectIf(t.hasFailed, "error", "success"), formatTimestamp(t.end)))
			}
			f.printf(`%s,"toolCalls":[%s]}`+"\n", message, strings.Join(calls, ","))
			f.printf(user, ids.drawUUID(), formatTimestamp(c.tools[len(c.tools)-1].end), strings.Join(responses, ","))
		}
	})
}
