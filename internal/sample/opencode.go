package sample

import (
	"cmp"
	"fmt"
	"time"
)

var (
	openCodeModels = []weighted[*model]{{50, gptSol}, {30, kimi}, {20, glm}}

	openCode     = &agent{source: "opencode", models: openCodeModels, hasReasoning: true, hasToolCalls: true, writeSharedFiles: writeOpenCodeDatabase}
	openCodeJSON = &agent{source: "opencode", models: openCodeModels, hasReasoning: true, hasToolCalls: true, writeTranscript: writeOpenCodeFiles}
)

const openCodeRoot = ".local/share/opencode/"

// openCodeRecord is a message, or a part if its message id is set. Both stores have the same fields.
type openCodeRecord struct {
	id, message      string
	created, updated time.Time
	fields           string
}

func listOpenCodeRecords(run *clientRun) []openCodeRecord {
	var records []openCodeRecord
	ids := newRandomSource(run.seed, 0)
	// Ids sort by time, as the client's do.
	newID := func(prefix string, at time.Time) string {
		return fmt.Sprintf("%s_%012x%s", prefix, (at.UnixMilli()<<12+int64(len(records)%4096))&(1<<48-1), ids.drawID()[:14])
	}
	var message, userMessageID string
	addMessage := func(created, updated time.Time, format string, args ...any) {
		message = newID("msg", created)
		records = append(records, openCodeRecord{message, "", created, updated, fmt.Sprintf(format, args...)})
	}
	addPart := func(at time.Time, format string, args ...any) {
		records = append(records, openCodeRecord{newID("prt", at), message, at, at, fmt.Sprintf(format, args...)})
	}
	m := run.model
	for _, c := range run.calls {
		if c.prompt != "" {
			addMessage(c.requestedAt, c.requestedAt, `"role":"user","time":{"created":%d},"agent":"build","model":{"providerID":%q,"modelID":%q}`, c.requestedAt.UnixMilli(), m.provider, m.name)
			addPart(c.requestedAt, `"type":"text","text":"%s"`, c.prompt)
			userMessageID = message
		}
		u, done := c.usage, c.at
		if len(c.tools) > 0 {
			done = c.tools[len(c.tools)-1].end
		}
		finish := selectIf(len(c.tools) > 0, "tool-calls", "stop")
		usage := fmt.Sprintf(`"cost":%.8f,"tokens":{"total":%d,"input":%d,"output":%d,"reasoning":%d,"cache":{"write":%d,"read":%d}}`,
			m.computeCost(u), u.sumPrompt()+u.Output, u.Input, u.Output-u.Reasoning, u.Reasoning, u.sumCacheWrites(), u.CacheRead)
		addMessage(c.requestedAt, done, `"parentID":%q,"role":"assistant","mode":"build","agent":"build","path":{"cwd":%q,"root":%[2]q},%s,"modelID":%q,"providerID":%q,"time":{"created":%d,"completed":%d},"finish":%q`,
			userMessageID, run.project.getDirectory(), usage, m.name, m.provider, c.requestedAt.UnixMilli(), done.UnixMilli(), finish)
		addPart(c.requestedAt, `"type":"step-start"`)
		if c.thinking != "" {
			addPart(c.at, `"type":"reasoning","text":"%s"`, c.thinking)
		}
		if c.reply != "" {
			addPart(c.at, `"type":"text","text":"%s"`, c.reply)
		}
		for _, t := range c.tools {
			// A shell command that fails has still run to completion.
			isError := t.hasFailed && t.kind != shellTool
			addPart(t.end, `"type":"tool","callID":"call_%s","tool":%q,"state":{"status":%q,"input":%s,%q:"%s","metadata":{%s},"time":{"start":%d,"end":%d}}`,
				t.id, t.getName("bash", "read", "edit", "grep", ""), selectIf(isError, "error", "completed"), t.formatArguments("command", "filePath"), selectIf(isError, "error", "output"), t.result,
				selectIf(t.kind == shellTool, selectIf(t.hasFailed, `"exit":1`, `"exit":0`), ""), t.start.UnixMilli(), t.end.UnixMilli())
		}
		addPart(done, `"reason":%q,"type":"step-finish",%s`, finish, usage)
	}
	return records
}

func getOpenCodeSessionID(run *clientRun) string {
	return "ses_" + newRandomSource(run.seed, 1).drawID()
}

const openCodeSchema = `
create table session (id text primary key, project_id text not null, parent_id text, slug text not null, directory text not null,
	title text not null, version text not null, time_created integer not null, time_updated integer not null);
create table message (id text primary key, session_id text not null, time_created integer not null, time_updated integer not null, data text not null);
create index message_session_time_created_id_idx on message (session_id, time_created, id);
create table part (id text primary key, message_id text not null, session_id text not null,
	time_created integer not null, time_updated integer not null, data text not null);
create index part_message_id_id_idx on part (message_id, id);
create index part_session_idx on part (session_id);
create table event (id text primary key, aggregate_id text not null, seq integer not null, type text not null, data text not null);
create unique index event_aggregate_seq_idx on event (aggregate_id, seq);
create index event_aggregate_type_seq_idx on event (aggregate_id, type, seq);`

func writeOpenCodeDatabase(h *home, run *clientRun) error {
	db, session := h.getDatabase(openCodeRoot+"opencode.db", openCodeSchema, run.end), getOpenCodeSessionID(run)
	db.exec(`insert into session values (?, ?, null, 'quiet-river', ?, 'Routine work', '1.18.33', ?, ?)`,
		session, run.project.name, run.project.getDirectory(), run.start.UnixMilli(), run.end.UnixMilli())
	for seq, r := range listOpenCodeRecords(run) {
		created, updated, data := r.created.UnixMilli(), r.updated.UnixMilli(), "{"+r.fields+"}"
		if r.message != "" {
			db.exec(`insert into part values (?, ?, ?, ?, ?, ?)`, r.id, r.message, session, created, updated, data)
			continue
		}
		db.exec(`insert into message values (?, ?, ?, ?, ?)`, r.id, session, created, updated, data)
		db.exec(`insert into event values (?, ?, ?, 'message.updated.1', ?)`, "evt"+r.id[3:], session, seq,
			fmt.Sprintf(`{"sessionID":%q,"info":{"id":%q,"sessionID":%[1]q,%[3]s}}`, session, r.id, r.fields))
	}
	return db.err
}

func writeOpenCodeFiles(h *home, run *clientRun) error {
	const storage = openCodeRoot + "storage/"
	session := getOpenCodeSessionID(run)
	err := h.replaceFile(storage+"session/"+run.project.name+"/"+session+".json", run.end,
		`{"id":%q,"slug":"quiet-river","version":"1.1.65","projectID":%q,"directory":%q,"title":"Routine work","time":{"created":%d,"updated":%d}}`,
		session, run.project.name, run.project.getDirectory(), run.start.UnixMilli(), run.end.UnixMilli())
	for _, r := range listOpenCodeRecords(run) {
		directory, owner := "message/"+session, ""
		if r.message != "" {
			directory, owner = "part/"+r.message, `"messageID":"`+r.message+`",`
		}
		err = cmp.Or(err, h.replaceFile(storage+directory+"/"+r.id+".json", r.updated, `{"id":%q,"sessionID":%q,%s%s}`, r.id, session, owner, r.fields))
	}
	return err
}
