package scripted

import "github.com/tidwall/gjson"

// Format is a provider's wire format. Scripts and recorded requests are the same in all of them.
type Format string

// The formats.
const (
	Chat      Format = "chat"      // OpenAI Chat Completions
	Anthropic Format = "anthropic" // Anthropic Messages
	Responses Format = "responses" // OpenAI Responses
	Google    Format = "google"    // the Gemini API's streamGenerateContent
)

// Formats lists them all.
var Formats = []Format{Chat, Anthropic, Responses, Google}

// protocol reads and writes one format. Each follows the file of pi-ai's dist/api that its declaration names.
type protocol interface {
	// declaration is what a provider in Pi's models.json needs to speak the format.
	declaration() object
	// read fills in a request from its body, and from its path below the provider's base URL.
	read(r *Request, body gjson.Result, path string)
	// write streams a reply that is no HTTP error.
	write(s *stream, r Reply)
	// refuse gives an HTTP error the provider's own body and headers. The body is written out as text,
	// because Pi shows it to people with its keys in that order.
	refuse(r Reply) Reply
}

var protocols = map[Format]protocol{Chat: chat{}, Anthropic: anthropic{}, Responses: responses{}, Google: google{}}
