// Package swob reads the log in which Swob, a session manager, records each attempt
// to make a session resumable. The key of an attempt is derived from its id.
package swob

import (
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// Name is the source's name.
const Name = "swob"

const logFileName = ".swob-recovery-attempts.jsonl"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{Name: Name, Version: 2, Limitations: "Only the attempts that were made are logged, without token counts."}
}

func (Adapter) MatchesFileName(name string) bool {
	return source.TrimCompressionSuffix(name) == logFileName
}

// ListRoots returns the file itself, because the directory that contains it can be large.
func (Adapter) ListRoots(env source.Env) []source.Root {
	return []source.Root{{Path: env.JoinHome("Documents", "Swob", logFileName)}}
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	read := jsonl.NewReader(func(source.File) jsonl.Parser { return &parser{} })
	for _, file := range source.ListFiles(trees) {
		inputs = append(inputs, source.Input{File: file, Read: read})
	}
	return inputs
}

type attempt struct {
	Version     float64       `json:"version"`
	ID          string        `json:"attemptId"`
	SessionID   string        `json:"sessionId"`
	PhysicalID  string        `json:"physicalSessionId"`
	AttemptedAt string        `json:"attemptedAt"`
	DurationMS  *source.Count `json:"durationMs"`
	OK          *bool         `json:"ok"`
	Outcome     string        `json:"outcome"`
	FailureCode string        `json:"failureCode"`
}

func (a *attempt) validate() error {
	succeeded := a.Outcome == "source-present" || a.Outcome == "already-present" || a.Outcome == "restored"
	switch {
	case a.Version != 1:
		return errors.New("the version is not 1")
	case a.ID == "" || a.SessionID == "" || a.AttemptedAt == "" || a.DurationMS == nil || a.OK == nil:
		return errors.New("a required field is missing")
	case !succeeded && a.Outcome != "failed":
		return errors.New("the outcome is unknown")
	case *a.OK != succeeded:
		return errors.New("ok contradicts the outcome")
	case !succeeded && a.FailureCode == "":
		return errors.New("a failure has no failureCode")
	default:
		return nil
	}
}

type parser struct{}

func (*parser) Parse(line *jsonl.Line, out *source.Sink) error {
	var a attempt
	if err := source.Decode(line.Bytes, &a); err != nil {
		return err
	}
	if err := a.validate(); err != nil {
		return err
	}
	row := &schema.ResumeAttempt{
		ID: schema.NewID(Name, a.ID), OccurredAt: schema.ParseTime(a.AttemptedAt),
		SessionID: a.SessionID, PhysicalSessionID: a.PhysicalID,
		DurationMS: a.DurationMS.Int(), Succeeded: *a.OK, Outcome: a.Outcome,
	}
	if !row.Succeeded {
		row.FailureCode = a.FailureCode
	}
	out.Add(row)
	return nil
}
