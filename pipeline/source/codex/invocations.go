package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// invocation is one use of a tool, as the model requested it.
type invocation struct {
	tool, class string
	command     string // of a shell tool; "" if a script computes it
	path        string
}

var toolClasses = transcript.ToolClasses{
	"exec_command": schema.ToolShell, "shell_command": schema.ToolShell, "shell": schema.ToolShell,
	"local_shell": schema.ToolShell, "container.exec": schema.ToolShell,
	"apply_patch": schema.ToolEdit, "read_file": schema.ToolRead, "view_image": schema.ToolRead,
	"grep_files": schema.ToolSearch, "web_search": schema.ToolSearch, "web__run": schema.ToolSearch,
}

// listInvocations returns the single invocation of a direct call, or those of an exec script.
func listInvocations(r *payload) []invocation {
	name, arguments := r.Name, r.Action
	if r.Type == "local_shell_call" {
		name = "local_shell"
	}
	if strings.HasPrefix(r.Namespace, "mcp__") {
		name = strings.TrimSuffix(r.Namespace, "__") + "__" + name
	}
	if name == "exec" {
		if invocations := scanScript(r.Input.Text()); len(invocations) > 0 {
			return invocations
		}
	}
	direct := invocation{tool: name, class: toolClasses.Classify(name)}
	if direct.class == schema.ToolOther {
		return []invocation{direct}
	}
	if r.Arguments.IsString() {
		arguments = []byte(r.Arguments.Text())
	}
	var args struct {
		Cmd      source.Raw `json:"cmd"`
		Command  source.Raw `json:"command"`
		Input    source.Raw `json:"input"`
		Path     source.Raw `json:"path"`
		FilePath source.Raw `json:"file_path"`
	}
	_ = source.Decode(arguments, &args) // a call with invalid arguments is still a call
	switch direct.class {
	case schema.ToolShell:
		direct = newShellInvocation(name, cmp.Or(decodeCommand(args.Cmd), decodeCommand(args.Command)))
	case schema.ToolEdit:
		direct.path = findPatchPath(cmp.Or(r.Input.Text(), args.Input.Text()))
	case schema.ToolRead:
		direct.path = cmp.Or(args.Path.Text(), args.FilePath.Text())
	}
	return []invocation{direct}
}

const patchMarker = "*** Begin Patch"

// newShellInvocation classifies an apply_patch command as an edit, because the client applies it without a shell.
func newShellInvocation(tool, command string) invocation {
	if before, _, hasPatch := strings.Cut(command, patchMarker); hasPatch && strings.Contains(before, "apply_patch") {
		return invocation{tool: "apply_patch", class: schema.ToolEdit, path: findPatchPath(command)}
	}
	return invocation{tool: tool, class: schema.ToolShell, command: command}
}

// findPatchPath returns the first file that patch modifies, or "".
func findPatchPath(patch string) string {
	for line := range strings.FieldsFuncSeq(patch, func(r rune) bool { return r == '\n' || r == '\r' }) {
		header, path, _ := strings.Cut(line, " File: ")
		if path != "" && (strings.HasSuffix(header, "*** Update") || strings.HasSuffix(header, "*** Add") || strings.HasSuffix(header, "*** Delete")) {
			return path
		}
	}
	return ""
}

var (
	shellPrograms = []string{"bash", "zsh", "sh", "dash", "fish", "pwsh", "powershell", "cmd"}
	commandFlags  = []string{"-c", "-lc", "-command", "/c"}
)

// decodeCommand returns the shell source of command, which is a string or an argument vector.
func decodeCommand(command source.Raw) string {
	if !command.IsArray() {
		return command.Text()
	}
	var argv []string
	_ = source.Decode(command, &argv) // an element of another type stays empty
	if n := len(argv); n >= 3 && slices.Contains(commandFlags, strings.ToLower(argv[n-2])) &&
		slices.Contains(shellPrograms, strings.TrimSuffix(path.Base(strings.ReplaceAll(argv[0], `\`, "/")), ".exe")) {
		return argv[n-1]
	}
	for i, argument := range argv {
		if argument == "" || strings.ContainsAny(argument, " \t\n'\"\\$`|&;<>()#*?[]{}") {
			argv[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
	}
	return strings.Join(argv, " ")
}
