package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// listHookSegments returns one segment per pipeline that is not a setup command, as the hook of rtk 1.4 sees it.
// A pipeline that the hook never rewrites is the zero call. The rules in SQL decide on the other segments.
func (s *script) listHookSegments() []call {
	// The hook skips a script whose permissions it cannot check.
	if s.file == nil || s.isUnsplit || s.hasFileRedirect || s.hasSubstitution() {
		return []call{{}}
	}
	var segments []call
	isFirstLine := true
	for _, statement := range s.file.Stmts {
		start := len(segments)
		segments = s.appendHookSegments(segments, statement)
		if !isFirstLine { // the hook rewrites later lines only under further conditions, so they do not count
			clear(segments[start:])
		}
		isFirstLine = isFirstLine && statement.Semicolon.IsValid()
	}
	if len(segments) == 0 {
		return []call{{}}
	}
	return segments
}

func (s *script) appendHookSegments(segments []call, statements ...*syntax.Stmt) []call {
	for _, statement := range statements {
		switch command := statement.Cmd.(type) {
		case *syntax.CallExpr:
			if c := s.findHookCall(statement); !setupPrograms[c.program] || c.wrapper != "" {
				segments = append(segments, c)
			}
		case *syntax.BinaryCmd:
			if isPipe(command) {
				segments = append(segments, s.selectPipelineStage(command))
			} else {
				segments = s.appendHookSegments(segments, command.X, command.Y)
			}
		case *syntax.Subshell:
			segments = s.appendHookSegments(segments, command.Stmts...)
		case *syntax.TimeClause:
			if command.Stmt != nil {
				segments = s.appendHookSegments(segments, command.Stmt)
			}
		case *syntax.DeclClause: // export and local print nothing
		default:
			segments = append(segments, call{})
		}
	}
	return segments
}

// selectPipelineStage returns the only stage that the hook can rewrite: the first one
// if all later stages just truncate its output, and otherwise the last one.
func (s *script) selectPipelineStage(pipeline *syntax.BinaryCmd) call {
	if last := s.findHookCall(pipeline.Y); !s.isTruncatingStage(pipeline.Y) {
		last.readsPipe = true
		return last
	}
	previous, isNested := pipeline.X.Cmd.(*syntax.BinaryCmd)
	if !isNested {
		first := s.findHookCall(pipeline.X)
		first.writesPipe = true
		return first
	}
	if stage := s.selectPipelineStage(previous); stage.writesPipe {
		return stage
	}
	return call{}
}

func (s *script) isTruncatingStage(statement *syntax.Stmt) bool {
	return statement.Cmd != nil && truncatingPrograms[s.findCall(int(statement.Cmd.Pos().Offset())).program]
}

// findHookCall returns the call of statement without the prefixes and redirects that the hook ignores.
func (s *script) findHookCall(statement *syntax.Stmt) call {
	if statement.Cmd == nil {
		return call{}
	}
	c := s.findCall(int(statement.Cmd.Pos().Offset()))
	if c.blocksRewrite && c.wrapper == "" {
		return call{}
	}
	c.hasPrefix, c.hasOpaquePrefix, c.hasRedirect = false, false, false
	return c
}

func isFileRedirect(redirect *syntax.Redirect) bool {
	return redirect.Op != syntax.DplOut && redirect.Op != syntax.DplIn && (redirect.Word == nil || redirect.Word.Lit() != "/dev/null")
}

func (s *script) hasSubstitution() (isFound bool) {
	if !strings.ContainsAny(s.text, "(`") {
		return false
	}
	syntax.Walk(s.file, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			isFound = true
		}
		return !isFound
	})
	return isFound
}

// hasUnsupportedOption reports whether arguments request output that rtk's filter for program does not produce.
func hasUnsupportedOption(program string, arguments []string) bool {
	switch program {
	case "gh":
		return slices.ContainsFunc(arguments, func(argument string) bool {
			option, _, _ := strings.Cut(argument, "=")
			return option == "--json" || option == "--jq" || option == "--template"
		})
	case "cat":
		return len(arguments) > 0 && isOption(arguments[0]) && arguments[0] != "-n"
	case "head", "tail":
		return slices.ContainsFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, "-c") || argument == "-f" })
	}
	return false
}
