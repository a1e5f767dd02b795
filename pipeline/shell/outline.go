// Package shell reduces a shell command to an outline that has no arguments.
//
// An outline is a list of segments joined by "; ". Each has the form
//
//	[RTK_DISABLED | env] [rtk [proxy | bypass]] [launcher] program [subcommand] [_] [>]
//
// where env replaces any other prefix, _ replaces the omitted words, and > marks
// a redirect of output or input. For example,
//
//	cd api && TOKEN=abc npx vitest run auth > out.txt
//
// becomes "cd _; env npx vitest _ >". Launchers and subcommands come from a
// fixed vocabulary, so program names are the only words copied from the script.
package shell

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/schema"
)

const (
	segmentSeparator = "; "
	// maxCachedBytes is the size of the longest script in outlineCache. Longer scripts rarely repeat.
	maxCachedBytes = 256
)

// outlineCache is a direct-mapped cache. Agents repeat their build and test commands, and forks repeat all commands.
var outlineCache [4096]atomic.Pointer[cacheEntry]

type cacheEntry struct {
	text    string
	command schema.Command
}

// Outline returns the part of the script text that may be stored.
func Outline(text string) schema.Command {
	if len(text) > maxCachedBytes {
		return parseScript(text, shortenScript).buildCommand()
	}
	slot := &outlineCache[xxh3.HashString(text)%uint64(len(outlineCache))]
	entry := slot.Load()
	if entry == nil || entry.text != text {
		text = strings.Clone(text) // text can point into the caller's line buffer
		entry = &cacheEntry{text, parseScript(text, shortenScript).buildCommand()}
		slot.Store(entry)
	}
	return entry.command
}

// RunsRTK reports whether rtk filters the output of any command in the script text.
func RunsRTK(text string) bool {
	if !strings.Contains(text, rtkProgram) {
		return false
	}
	// Most scripts that a hook rewrote start with rtk, and need not be parsed after their original.
	if words := strings.SplitN(text, " ", 3); len(words) > 1 && words[0] == rtkProgram && isKnownProgram(words[1]) {
		return true
	}
	return slices.ContainsFunc(parseScript(text, shortenScript).calls, func(c call) bool { return c.wrapper == rtkProgram })
}

func (s *script) buildCommand() schema.Command {
	main := findMainCall(s.calls)
	return schema.Command{
		Program: main.program, Subcommand: main.subcommand,
		Segments: formatOutline(s.listSegments()), HookSegments: formatOutline(s.listHookSegments()),
	}
}

// formatOutline joins as many segments as fit in schema.MaxTextBytes.
func formatOutline(segments []call) string {
	outline := make([]byte, 0, 128)
	for i, segment := range segments {
		previousLength := len(outline)
		if i > 0 {
			outline = append(outline, segmentSeparator...)
		}
		if outline = segment.appendOutline(outline); len(outline) > schema.MaxTextBytes {
			return string(outline[:previousLength])
		}
	}
	return string(outline)
}

// findMainCall returns the first call that is not a setup command. If all are, it prefers any to cd.
func findMainCall(calls []call) call {
	var fallback call
	for _, c := range calls {
		if c.program != "" && !setupPrograms[c.program] {
			return c
		}
		if fallback.program == "" || fallback.program == "cd" && c.program != "" {
			fallback = c
		}
	}
	return fallback
}
