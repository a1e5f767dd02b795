package copilot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
)

// chat is the state of a VS Code chat. It implements jsonl.Parser by replaying the chat's journal.
type chat struct {
	sessionID, project string
	requests           []chatRequest
	prompts            transcript.PromptTracker
}

// readChat reads a journal, or a chat that is one JSON document. It keeps no checkpoint, because VS Code compacts a
// journal in place. The counts of a request change until it ends, so only its last state becomes rows.
func readChat(ctx context.Context, file source.File, _ []byte, out *source.Sink) ([]byte, error) {
	name, _, _ := strings.Cut(filepath.Base(file.Path), ".")
	c := &chat{sessionID: name, project: readWorkspaceDirectory(filepath.Dir(file.Path))}
	read := source.NewDocumentReader(func(_ source.File, data []byte, out *source.Sink) error { return c.replaceState(data, out) })
	if source.IsJSONL(file.Path) {
		read = jsonl.NewFullReader(func(source.File) jsonl.Parser { return c })
	}
	_, err := read(ctx, file, nil, out)
	c.truncateRequests(0, out)
	return nil, err
}

var drivePathPattern = regexp.MustCompile(`^/[A-Za-z]:`)

// readWorkspaceDirectory returns the directory that was open in the window whose chats are in chatsDirectory, or "".
func readWorkspaceDirectory(chatsDirectory string) string {
	if filepath.Base(chatsDirectory) != workspaceChatsDirectory {
		return ""
	}
	var workspace struct {
		URI string `json:"folder"`
	}
	_ = source.Decode(source.ReadSidecarFile(filepath.Join(filepath.Dir(chatsDirectory), "workspace.json")), &workspace) // it is optional
	// The authority of a remote workspace, such as wsl%2Bubuntu, is not a valid host.
	_, location, _ := strings.Cut(workspace.URI, "://")
	path, _ := url.PathUnescape(location[max(0, strings.Index(location, "/")):])
	if drivePathPattern.MatchString(path) {
		return strings.ToUpper(path[1:2]) + strings.ReplaceAll(path[2:], "/", `\`)
	}
	return path
}

// The kinds of journal entry.
const (
	replaceStateKind = iota
	setKind
	appendKind
	deleteKind
)

type journalEntry struct {
	Kind  int          `json:"kind"`
	Path  []source.Raw `json:"k"` // of keys and indexes
	Value source.Raw   `json:"v"`
	// Length is that to which an array is truncated before Value is appended.
	Length *source.Count `json:"i"`
}

var errUnknownRequest = errors.New("the entry changes a request that the journal does not have")

func (c *chat) Parse(line *jsonl.Line, out *source.Sink) error {
	var entry journalEntry
	if err := source.Decode(line.Bytes, &entry); err != nil {
		return err
	}
	if entry.Kind == deleteKind || entry.Value == nil {
		entry.Value = source.Raw("null")
	}
	switch {
	case entry.Kind == replaceStateKind:
		return c.replaceState(entry.Value, out)
	case len(entry.Path) == 0 || entry.Path[0].Text() != "requests":
		return nil
	case len(entry.Path) == 1:
		c.truncateRequests(entry.getRetainedLength(len(c.requests)), out)
		var requests []chatRequest
		err := source.Decode(entry.Value, &requests)
		c.appendRequests(requests, out)
		return err
	}
	var index int
	if source.Decode(entry.Path[1], &index) != nil || index < 0 || index >= len(c.requests) {
		return errUnknownRequest
	}
	return c.requests[index].applyEntry(&entry, entry.Path[2:], out.Line)
}

// getRetainedLength returns how many elements the entry keeps of the array that it changes.
func (e *journalEntry) getRetainedLength(length int) int {
	switch {
	case e.Kind != appendKind:
		return 0
	case e.Length == nil:
		return length
	default:
		return int(min(e.Length.Int(), int64(length)))
	}
}

func (c *chat) replaceState(data []byte, out *source.Sink) error {
	var state struct {
		SessionID string        `json:"sessionId"`
		Requests  []chatRequest `json:"requests"`
	}
	err := source.Decode(data, &state)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	c.truncateRequests(0, out)
	source.CopyIfChanged(&c.sessionID, cmp.Or(state.SessionID, c.sessionID))
	c.appendRequests(state.Requests, out)
	return err
}

func (c *chat) appendRequests(requests []chatRequest, out *source.Sink) {
	for _, request := range requests {
		request.copyStrings()
		request.line = out.Line
		c.requests = append(c.requests, request)
	}
}

// truncateRequests adds the rows of the requests that it removes, because they were billed.
func (c *chat) truncateRequests(length int, out *source.Sink) {
	currentLine := out.Line
	for i := range c.requests[length:] {
		request := &c.requests[length+i]
		out.Line = request.line
		c.addRequest(request, out)
	}
	out.Line, c.requests = currentLine, c.requests[:length]
}

// applyEntry applies an entry whose path within the request is path.
func (r *chatRequest) applyEntry(entry *journalEntry, path []source.Raw, line int64) error {
	if len(path) == 1 && path[0].Text() == "modelTotals" {
		var totals []chatModelTotal
		err := source.Decode(entry.Value, &totals)
		r.ModelTotals = append(r.ModelTotals[:entry.getRetainedLength(len(r.ModelTotals))], totals...)
		r.copyStrings()
		return err
	}
	// The other arrays that change hold the response's text.
	if entry.Kind == appendKind || slices.ContainsFunc(path, func(key source.Raw) bool { return !key.IsString() }) {
		return nil
	}
	// Decoding merges an object into the existing one, so null must clear that first.
	err := cmp.Or(source.Decode(nestValue(path, []byte("null")), r), source.Decode(nestValue(path, entry.Value), r))
	r.copyStrings()
	r.line = line
	return err
}

// nestValue returns the JSON object that has value at path.
func nestValue(path []source.Raw, value []byte) []byte {
	var prefix []byte
	for _, key := range path {
		prefix = append(append(append(prefix, '{'), key...), ':')
	}
	return slices.Concat(prefix, value, bytes.Repeat([]byte("}"), len(path)))
}
