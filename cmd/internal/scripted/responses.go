package scripted

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// responses has the HTTP errors of chat, since both are OpenAI's.
type responses struct{ chat }

func (responses) declaration() object { return object{"api": "openai-responses"} }

func (responses) read(r *Request, body gjson.Result, _ string) {
	r.Model = body.Get("model").Str
	if effort := body.Get("reasoning.effort").Str; effort != "none" {
		r.Effort = effort
	}
	r.addTools(body.Get("tools"), "parameters")
	called := map[string]string{}
	for _, item := range body.Get("input").Array() {
		kind, role := item.Get("type").Str, item.Get("role").Str
		switch {
		case kind == "function_call_output":
			r.addResult(called[item.Get("call_id").Str], contentText(item.Get("output")))
		case role != "" && role != "assistant":
			r.add(role, contentText(item.Get("content")))
		default: // one reply is a run of items: its reasoning, its text and each call
			if r.Last().Role != "assistant" {
				r.add("assistant", "")
			}
			r.Messages[len(r.Messages)-1].Text += contentText(item.Get("content"))
			called[item.Get("call_id").Str] = item.Get("name").Str
		}
	}
}

func (responses) write(s *stream, r Reply) {
	sequence := 0
	event := func(name string, fields object) {
		fields["sequence_number"] = sequence
		sequence++
		s.event("response."+name, fields)
	}
	output := []object{}
	// An item is announced without its content, which comes in deltas and then once more, whole, under key.
	send := func(item object, deltas, text, key string, content any) {
		index := len(output)
		event("output_item.added", object{"output_index": index, "item": item})
		s.words(text, func(word string) {
			event(deltas+".delta", object{"output_index": index, "item_id": item["id"], "delta": word})
		})
		item[key] = content
		event("output_item.done", object{"output_index": index, "item": item})
		output = append(output, item)
	}

	response := object{"id": newID("resp_"), "object": "response", "model": s.model, "status": "in_progress"}
	event("created", object{"response": response})
	if r.Thinking != "" {
		send(object{"type": "reasoning", "id": newID("rs_"), "encrypted_content": newID("")},
			"reasoning_summary_text", r.Thinking, "summary", []object{{"type": "summary_text", "text": r.Thinking}})
	}
	if r.Text != "" {
		send(object{"type": "message", "id": newID("msg_"), "role": "assistant"},
			"output_text", r.Text, "content", []object{{"type": "output_text", "text": r.Text}})
	}
	for _, call := range r.Calls {
		args := s.marshal(call.Args)
		send(object{"type": "function_call", "id": newID("fc_"), "call_id": newID("call_"), "name": call.Name},
			"function_call_arguments", args, "arguments", args)
	}

	usage := r.usage()
	response["output"] = output
	response["usage"] = object{
		"input_tokens": usage.prompt(), "output_tokens": usage.Output, "total_tokens": usage.prompt() + usage.Output,
		"input_tokens_details": object{"cached_tokens": usage.CacheRead, "cache_write_tokens": usage.CacheWrite},
	}
	status := "completed"
	switch r.End {
	case Cut:
		return
	case Broken:
		status = "failed"
		response["usage"] = nil
		response["error"] = object{"code": "server_error", "message": cmp.Or(r.Error, openAIServerError)}
	case Length:
		status = "incomplete"
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	response["status"] = status
	event(status, object{"response": response})
}
