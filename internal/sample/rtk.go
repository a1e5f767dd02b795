package sample

import (
	"strings"
	"time"
)

// rtkRun is rtk's record of one shell command.
type rtkRun struct {
	start, end                time.Time
	dir, command              string
	session, toolID           string // empty unless the hook received the command
	label                     string // empty unless rtk ran it
	rawTokens, filteredTokens int64
}

func (r rtkRun) getRewrittenCommand() string {
	if file, ok := strings.CutPrefix(r.command, "cat "); ok {
		return "rtk read " + file
	}
	return "rtk " + r.command
}

// applyHook simulates rtk's hook on a shell call, which may shorten its result.
func (sim *simulation) applyHook(s *session, t *tool, label string) {
	run := rtkRun{start: t.start, end: t.end, dir: s.project.getDirectory(), session: s.getRoot().id, toolID: t.id}
	switch {
	case label == "":
	case sim.drawBool(0.04):
		t.target = "RTK_DISABLED=1 " + t.target
	case sim.drawBool(0.06): // the hook declines
	default:
		run.label = label
	}
	run.command = t.target
	if run.label != "" {
		t.result, t.rewrittenCommand = sim.filterOutput(&run, t.result), run.getRewrittenCommand()
	}
	sim.expected.RTK.HookDecisions++
	sim.rtkRuns = append(sim.rtkRuns, run)
}

// filterOutput shortens a command's output, and counts its tokens as rtk does.
func (sim *simulation) filterOutput(run *rtkRun, output text) text {
	filteredOutput := output.truncate(40 + len(output)*sim.drawInt(15, 95)/100)
	run.rawTokens, run.filteredTokens = int64(len(output)+3)/4, int64(len(filteredOutput)+3)/4
	switch {
	case sim.drawBool(0.004): // exceeds the client's output limit
		run.rawTokens += int64(sim.drawInt(40_000, 400_000))
	case sim.drawBool(0.02): // the filter made it longer
		run.rawTokens = run.filteredTokens * 9 / 10
	}
	sim.expected.RTK.Commands++
	sim.expected.RTK.InputTokens += run.rawTokens
	sim.expected.RTK.OutputTokens += run.filteredTokens
	return filteredOutput
}

// simulateManualCommands generates a day of rtk commands that appear in no transcript.
func (sim *simulation) simulateManualCommands() {
	for sim.remainingCalls > 0 {
		p := pickSkewed(sim.randomSource, projects)
		c := sim.pickCommand(p)
		if c.rtk == "" {
			continue
		}
		sim.remainingCalls--
		run := rtkRun{start: sim.drawWorkingTime(), dir: p.getDirectory(), command: sim.language.expandTemplate(sim.randomSource, c.template), label: c.rtk}
		run.start = run.start.Add(time.Duration(sim.IntN(1e9)))
		if run.end = run.start.Add(time.Duration(sim.drawLogNormal(shellDuration)) * time.Millisecond); run.end.Before(sim.deadline) {
			sim.filterOutput(&run, sim.language.logs.drawText(sim.randomSource, sim.drawLogNormal(sim.shape.resultBytes)))
			sim.rtkRuns = append(sim.rtkRuns, run)
		}
	}
}

const rtkSchema = `
pragma user_version = 4;
create table commands (id integer primary key, timestamp text not null, original_cmd text not null, rtk_cmd text not null,
	input_tokens integer not null, output_tokens integer not null, saved_tokens integer not null, savings_pct real not null,
	exec_time_ms integer default 0, project_path text default '', invocation_id text);
create index idx_timestamp on commands(timestamp);
create index idx_project_path_timestamp on commands(project_path, timestamp);
create table parse_failures (id integer primary key, timestamp text not null, raw_command text not null,
	error_message text not null, fallback_succeeded integer not null default 0);
create table hook_decisions (id integer primary key, timestamp text not null, session_id text not null, tool_use_id text not null,
	project_path text default '', raw_cmd text not null, decision text not null, rewritten_cmd text, rtk_version text not null);
create index idx_hook_decisions_tool_use_id on hook_decisions(tool_use_id);
create index idx_hook_decisions_timestamp on hook_decisions(timestamp);
create table classifier_cache (key text primary key, answer text not null, ts text not null);
create table engine_attribution (day text not null, site text not null, kind text not null, name text not null,
	calls integer not null default 0, tokens_in integer not null default 0, tokens_out integer not null default 0,
	primary key (day, site, kind, name));
create table recall_events (event_id text primary key, timestamp text not null, project_path text not null default '',
	invoking_id text, source_invocation_id text, source_capture_id text, emitted_bytes integer not null, output_tokens integer not null);`

func writeRTK(h *home, run rtkRun) error {
	const layout = "2006-01-02T15:04:05.000000000-07:00"
	db := h.getDatabase(".local/share/rtk/history.db", rtkSchema, run.end)
	wasRewritten := run.label != ""
	if run.session != "" {
		db.exec(`insert into hook_decisions values (null, ?, ?, ?, ?, ?, ?, ?, '0.51.0')`,
			run.start.UTC().Format(layout), run.session, "toolu_01"+run.toolID, run.dir, run.command,
			selectIf(wasRewritten, "allow", "defer"), selectIf[any](wasRewritten, run.getRewrittenCommand(), nil))
	}
	if wasRewritten {
		command, _, _ := strings.Cut(run.command, " | ")
		command, _, _ = strings.Cut(command, " && ")
		saved := run.rawTokens - run.filteredTokens
		db.exec(`insert into commands values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?, null)`,
			run.end.UTC().Format(layout), command, "rtk "+run.label, run.rawTokens, run.filteredTokens, saved,
			100*float64(saved)/float64(max(run.rawTokens, 1)), run.end.Sub(run.start).Milliseconds(), run.dir)
	}
	return db.err
}
