package opencode

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// Version 1.1 and earlier write one file per record, below the directory storage:
//
//	session/<project id>/<session id>.json
//	message/<session id>/<message id>.json
//	part/<message id>/<part id>.json
const (
	sessionDirectory = "session"
	messageDirectory = "message"
	partDirectory    = "part"
)

func isRecordFile(name string) bool { return filepath.Ext(name) == ".json" }

func getRecordID(file source.File) string {
	return strings.TrimSuffix(filepath.Base(file.Path), ".json")
}

// sessionKey identifies a session within one of several storage directories.
type sessionKey struct{ storageDirectory, id string }

func (k sessionKey) getPartDirectory(messageFile source.File) string {
	return filepath.Join(k.storageDirectory, partDirectory, getRecordID(messageFile))
}

// fileStore indexes session and message files by session.
type fileStore struct {
	sourceName   string
	sessionFiles map[sessionKey]source.File
	messageFiles map[sessionKey][]source.File
	keys         []sessionKey // of messageFiles, in insertion order
}

func newFileStore(sourceName string) *fileStore {
	return &fileStore{sourceName: sourceName, sessionFiles: map[sessionKey]source.File{}, messageFiles: map[sessionKey][]source.File{}}
}

// addFile indexes file if it is a session or a message. Any other file, such as auth.json, is never opened.
func (s *fileStore) addFile(file source.File) {
	ownerDirectory := filepath.Dir(file.Path)
	typeDirectory := filepath.Dir(ownerDirectory)
	switch storageDirectory := filepath.Dir(typeDirectory); filepath.Base(typeDirectory) {
	case sessionDirectory:
		s.sessionFiles[sessionKey{storageDirectory, getRecordID(file)}] = file
	case messageDirectory:
		key := sessionKey{storageDirectory, filepath.Base(ownerDirectory)}
		if s.messageFiles[key] == nil {
			s.keys = append(s.keys, key)
		}
		s.messageFiles[key] = append(s.messageFiles[key], file)
	}
}

// listInputs returns one input per session, named after its first message file.
//
// Most files are parts, so only their directories are checked for changes. That
// detects a new part, and an update to a part is followed by one to its message.
func (s *fileStore) listInputs() []source.Input {
	var inputs []source.Input
	for _, key := range s.keys {
		messageFiles := s.messageFiles[key]
		input := source.Input{File: messageFiles[0], RelatedFiles: slices.Clone(messageFiles[1:])}
		input.Read = func(ctx context.Context, file source.File, _ []byte, out *source.Sink) ([]byte, error) {
			defer func(location schema.RecordContext) { out.RecordContext = location }(out.RecordContext)
			out.AddBytesRead(file.Size)
			return nil, s.readSession(&fileReader{ctx: ctx, out: out}, key)
		}
		if file, ok := s.sessionFiles[key]; ok {
			input.RelatedFiles = append(input.RelatedFiles, file)
		}
		for _, file := range messageFiles {
			directory := key.getPartDirectory(file)
			if info, err := os.Stat(directory); err == nil {
				input.RelatedFiles = append(input.RelatedFiles, source.File{Path: directory, ModTime: info.ModTime()})
			}
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func (s *fileStore) readSession(reader *fileReader, key sessionKey) error {
	findSession := func(id string) sessionRecord {
		var record sessionRecord
		if file, ok := s.sessionFiles[sessionKey{key.storageDirectory, id}]; ok {
			if data := reader.readFile(file.Path); len(data) > 0 && decodeRecord("session", bytes.Clone(data), &record, reader.out) {
				return record
			}
		}
		return sessionRecord{}
	}
	// The other sessions are separate inputs, so their message times are unknown.
	mayShareTime := func(source.Count) bool { return true }
	session := newSession(s.sourceName, key.id, findSession, mayShareTime, reader.out)
	for _, file := range s.messageFiles[key] {
		if err := reader.ctx.Err(); err != nil {
			return err
		}
		var record v1Message
		if data := reader.readFile(file.Path); len(data) == 0 || !decodeRecord("message", data, &record, reader.out) {
			continue
		}
		m := session.addV1Message(getRecordID(file), &record)
		for _, path := range reader.listRecordFiles(key.getPartDirectory(file)) {
			if data := reader.readFile(path); len(data) > 0 {
				m.addV1Part(data)
			}
		}
	}
	session.emitMessages()
	return errors.Join(reader.errs...)
}
