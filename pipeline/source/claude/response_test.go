package claude_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

// gatewayLog describes how a client and a gateway log responses.
type gatewayLog struct {
	idPattern     string // a # is replaced by the response's index
	stopReasons   string // "last line", "every line" or "none"
	hasEstimate   bool   // of the prompt size, on all lines but the last
	hasBlockIndex bool
}

// generate returns a random session, and its calls as in formatCalls.
func (g gatewayLog) generate(random *rand.Rand) (log string, calls []string) {
	second, inputTokens := 0, 0
	for index := range 5 {
		second++
		if index <= 1 || random.IntN(2) == 0 {
			log += formatPrompt(second, "Continue.")
			inputTokens = 1000 + 100*min(index, 1) // later prompts have equal sizes
		} else {
			log += formatToolResult(second, "toolu_1", `"content":""`)
			inputTokens += 100
		}
		id, lineCount := strings.Replace(g.idPattern, "#", fmt.Sprint(index), 1), 1+random.IntN(3)
		for block := range lineCount {
			if second += 2; block > 0 && random.IntN(2) == 0 {
				log += formatToolResult(second-1, "toolu_1", `"content":""`)
			}
			isLast := block == lineCount-1
			line := formatResponse(second, id, "", fmt.Sprintf(`"input_tokens":%d,"output_tokens":50`, inputTokens))
			if g.hasEstimate && !isLast {
				line = removeStopReason(formatResponse(second, id, "", fmt.Sprintf(`"input_tokens":%d,"output_tokens":0`, inputTokens+7)))
			}
			if g.stopReasons == "none" || g.stopReasons == "last line" && !isLast {
				line = removeStopReason(line)
			}
			if g.hasBlockIndex {
				line = addFields(fmt.Sprintf(`"apiBlockIndex":%d`, block), line)
			}
			log += line
		}
		calls = append(calls, fmt.Sprintf("s1/main opus %d 0 0 0 0 50", inputTokens))
	}
	slices.Sort(calls)
	return log, calls
}

// ReadHome also reads each file in pieces, so the lines of a response arrive in different runs.
func TestGatewayResponsesAreCountedOnceInSessionAndFork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, idPattern := range []string{"msg_01AaXq7Lm2Rt9Vb4Nc8Kd3Z#", "gen-9f3c1b7e5a2d80460c#", "#", "relay", "chatcmpl-9f3c1b7e5a2d80460c"} {
		for _, stopReasons := range []string{"last line", "every line", "none"} {
			for flags := range 4 {
				gateway := gatewayLog{idPattern, stopReasons, flags&1 != 0, flags&2 != 0}
				t.Run(fmt.Sprint(gateway), func(t *testing.T) {
					log, expected := gateway.generate(random)
					rows := readFiles(t, map[string]string{sessionPath: log, projectDir + "t.jsonl": moveToSession("t", log)})
					sourcetest.AssertEqual(t, expected, formatCalls(rows))
				})
			}
		}
	}
}

func TestReusedIDSeparatesSessionsWithEqualPromptSize(t *testing.T) {
	sourcetest.AssertEqual(t, []string{"s1/main opus 10 0 0 0 0 50", "t/main opus 10 0 0 0 0 50"}, formatCalls(readFiles(t, map[string]string{
		sessionPath:            formatResponse(1, "relay", "", defaultUsage),
		projectDir + "t.jsonl": moveToSession("t", formatResponse(9, "relay", "", defaultUsage)),
	})))
}

func TestReuseIsDetectedWithoutStopReasonOrPrompt(t *testing.T) {
	formatSession := func(second int) string {
		return removeStopReason(formatResponse(second, "msg_relay", "", defaultUsage)) + formatToolResult(second+1, "toolu_1", `"content":""`) +
			removeStopReason(formatResponse(second+2, "msg_relay", "", `"input_tokens":20,"output_tokens":50`))
	}
	rows := readFiles(t, map[string]string{sessionPath: formatSession(1), projectDir + "t.jsonl": moveToSession("t", formatSession(10))})
	sourcetest.AssertEqual(t, 4, len(formatCalls(rows)))
}

func TestUniqueIDIsCountedOnceWhenCopyHasOtherTimestamp(t *testing.T) {
	for _, id := range []string{"msg_1", "gen-9f3c1b7e5a2d80460c1"} {
		sourcetest.AssertEqual(t, []string{"s1/main opus 10 0 0 0 0 50"}, formatCalls(readFiles(t, map[string]string{
			sessionPath:            formatResponse(1, id, "", defaultUsage),
			projectDir + "t.jsonl": moveToSession("t", formatResponse(9, id, "", defaultUsage)),
		})))
	}
}

func TestAnthropicIDKeepsItsReleasedKey(t *testing.T) {
	rows := readFiles(t, map[string]string{sessionPath: formatResponse(1, idA, "", defaultUsage) + formatResponse(2, idA, "", defaultUsage)})
	sourcetest.AssertEqual(t, schema.NewID("claude", idA, "10"), sourcetest.ListRecords[schema.UsageEvent](rows)[0].ID)
	sourcetest.AssertEqual(t, nil, sourcetest.ListRecords[schema.Retraction](rows))
}
