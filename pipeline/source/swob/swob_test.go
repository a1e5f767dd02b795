package swob_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/pipeline/source/swob"
	"github.com/tokenlake/tokenlake/schema"
)

const logPath = "Documents/Swob/.swob-recovery-attempts.jsonl"

func formatAttempt(id, fields string) string {
	return `{"version":1,"attemptId":"` + id + `","sessionId":"s","attemptedAt":"2026-12-01T09:00:00Z","durationMs":12.5,` + fields + "}\n"
}

var sampleLog = strings.Join([]string{
	formatAttempt("a", `"ok":true,"outcome":"restored","physicalSessionId":"p"`),
	formatAttempt("a", `"ok":true,"outcome":"restored","physicalSessionId":"p"`),
	formatAttempt("b", `"ok":false,"outcome":"failed","failureCode":"no-backup"`),
	formatAttempt("c", `"ok":true,"outcome":"failed","failureCode":"no-backup"`),
	formatAttempt("d", `"ok":false,"outcome":"failed"`),
	formatAttempt("e", `"ok":"yes","outcome":"restored"`),
	formatAttempt("f", `"outcome":"restored"`),
	formatAttempt("g", `"ok":true,"outcome":"maybe"`),
	"{\"version\":2}\n{\"version\":1,\"attem\n",
}, "")

func TestInvalidAttemptsAreSkipped(t *testing.T) {
	rows := sourcetest.ReadHome(t, swob.Adapter{}, sourcetest.WriteHome(t, map[string]string{logPath: sampleLog}))
	var actual []string
	for _, a := range sourcetest.ListRecords[schema.ResumeAttempt](rows) {
		actual = append(actual, fmt.Sprint([]any{a.OccurredAt.UTC().Hour(), a.SessionID, a.PhysicalSessionID, a.DurationMS, a.Succeeded, a.Outcome, a.FailureCode}))
	}
	for _, s := range sourcetest.ListRecords[schema.SkippedRecord](rows) {
		actual = append(actual, fmt.Sprint(s.Line.Value, ": ", s.Reason))
	}
	expected := []string{
		"[9 s p 12 true restored ]", "[9 s  12 false failed no-backup]",
		"4: ok contradicts the outcome", "5: a failure has no failureCode", "6: a field has an unexpected type",
		"7: a required field is missing", "8: the outcome is unknown", "9: the version is not 1", "10: not valid JSON",
	}
	sourcetest.AssertEqual(t, expected, actual)
}

func FuzzLog(f *testing.F) { sourcetest.Fuzz(f, swob.Adapter{}, logPath, sampleLog) }
