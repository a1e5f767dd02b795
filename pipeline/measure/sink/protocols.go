package sink

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/measure/request"
)

// geminiRouterReply satisfies Gemini CLI's model router, which retries on any other text.
const geminiRouterReply = `{"complexity_reasoning":"x","complexity_score":1}`

type object = map[string]any

// reply is the protocol-independent content of a response: toolCalls if there are any, else text.
type reply struct {
	model, text string
	toolCalls   []ToolCall
}

// encodedReply holds both wire forms of a reply.
type encodedReply struct {
	complete object
	events   []event
}

// event is a server-sent event.
type event struct{ name, data string }

var encoders = map[request.Kind]func(reply) encodedReply{
	request.AnthropicMessages: encodeMessagesReply,
	request.OpenAIResponses:   encodeResponsesReply,
	request.OpenAIChat:        encodeChatReply,
	request.Gemini:            encodeGeminiReply,
}

func encodeMessagesReply(r reply) encodedReply {
	usage := object{"input_tokens": 0, "output_tokens": 0}
	message := object{"id": newID("msg_"), "type": "message", "role": "assistant", "model": r.model, "content": []object{}, "usage": usage}
	events := []event{newTypedEvent("message_start", object{"message": message})}
	var blocks []object
	addBlock := func(emptyBlock, content, delta object) {
		index := len(blocks)
		blocks = append(blocks, mergeObjects(emptyBlock, content))
		events = append(events,
			newTypedEvent("content_block_start", object{"index": index, "content_block": emptyBlock}),
			newTypedEvent("content_block_delta", object{"index": index, "delta": delta}),
			newTypedEvent("content_block_stop", object{"index": index}))
	}
	stop := object{"stop_reason": "tool_use"}
	for _, call := range r.toolCalls {
		addBlock(object{"type": "tool_use", "id": newID("toolu_"), "name": call.Name, "input": object{}},
			object{"input": call.Arguments}, object{"type": "input_json_delta", "partial_json": encodeJSON(call.Arguments)})
	}
	if len(blocks) == 0 {
		stop["stop_reason"] = "end_turn"
		addBlock(object{"type": "text", "text": ""}, object{"text": r.text}, object{"type": "text_delta", "text": r.text})
	}
	return encodedReply{
		complete: mergeObjects(message, stop, object{"content": blocks}),
		events:   append(events, newTypedEvent("message_delta", object{"delta": stop, "usage": usage}), newTypedEvent("message_stop", nil)),
	}
}

func encodeResponsesReply(r reply) encodedReply {
	var items []object
	for _, call := range r.toolCalls {
		item := object{"type": "function_call", "id": newID("fc_"), "call_id": newID("call_"), "name": call.Name, "arguments": encodeJSON(call.Arguments)}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		content := []object{{"type": "output_text", "text": r.text, "annotations": []object{}}}
		items = []object{{"type": "message", "id": newID("msg_"), "role": "assistant", "content": content}}
	}
	response := object{
		"id": newID("resp_"), "object": "response", "created_at": time.Now().Unix(), "model": r.model, "status": "in_progress",
		"output": []object{}, "usage": object{"input_tokens": 0, "output_tokens": 0, "total_tokens": 0},
	}
	events := []event{newTypedEvent("response.created", object{"response": response})}
	for index, item := range items {
		item["status"] = "completed"
		fields := object{"output_index": index, "item": item}
		events = append(events, newTypedEvent("response.output_item.added", fields))
		if len(r.toolCalls) == 0 {
			events = append(events, newTypedEvent("response.output_text.delta", object{"item_id": item["id"], "delta": r.text}))
		}
		events = append(events, newTypedEvent("response.output_item.done", fields))
	}
	response = mergeObjects(response, object{"status": "completed", "output": items})
	return encodedReply{response, append(events, newTypedEvent("response.completed", object{"response": response}))}
}

func encodeChatReply(r reply) encodedReply {
	var calls []object
	for index, call := range r.toolCalls {
		function := object{"name": call.Name, "arguments": encodeJSON(call.Arguments)}
		calls = append(calls, object{"index": index, "id": newID("call_"), "type": "function", "function": function})
	}
	message, finishReason := object{"role": "assistant", "content": r.text}, "stop"
	if len(calls) > 0 {
		message, finishReason = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	common := object{"id": newID("chatcmpl-"), "created": time.Now().Unix(), "model": r.model}
	newCompletion := func(objectType string, choice object) object {
		choice["index"] = 0
		return mergeObjects(common, object{"object": objectType, "choices": []object{choice}})
	}
	usage := object{"usage": object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}}
	return encodedReply{
		complete: mergeObjects(newCompletion("chat.completion", object{"message": message, "finish_reason": finishReason}), usage),
		events: []event{
			{data: encodeJSON(newCompletion("chat.completion.chunk", object{"delta": message}))},
			{data: encodeJSON(mergeObjects(newCompletion("chat.completion.chunk", object{"delta": object{}, "finish_reason": finishReason}), usage))},
			{data: "[DONE]"},
		},
	}
}

func encodeGeminiReply(r reply) encodedReply {
	var parts []object
	for _, call := range r.toolCalls {
		parts = append(parts, object{"functionCall": object{"name": call.Name, "args": call.Arguments}})
	}
	if len(parts) == 0 {
		parts = []object{{"text": r.text}}
	}
	response := object{
		"responseId":    newID(""),
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
	}
	return encodedReply{response, []event{{data: encodeJSON(response)}}}
}

// newTypedEvent returns an event whose name is repeated in its data's "type" field.
func newTypedEvent(name string, fields object) event {
	return event{name, encodeJSON(mergeObjects(fields, object{"type": name}))}
}

func mergeObjects(objects ...object) object {
	merged := object{}
	for _, o := range objects {
		maps.Copy(merged, o)
	}
	return merged
}

func encodeJSON(value object) string {
	encoded, _ := json.Marshal(value) // replies hold only strings, numbers, booleans and collections of them
	return string(encoded)
}

func newID(prefix string) string { return prefix + rand.Text() }
