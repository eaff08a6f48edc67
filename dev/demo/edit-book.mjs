// Changes a book's author through the service's own gRPC API, as anyone with access could.
// usage: node edit-book.mjs URL NAME AUTHOR
import { connect } from "node:http2";

/**
 * A length-delimited protobuf field. One byte each for tag and length is enough here.
 * @param {number} number
 * @param {...(string | Buffer)} parts
 * @returns {Buffer}
 */
function field(number, ...parts) {
  const value = Buffer.concat(parts.map((part) => Buffer.from(part)));
  if (value.length > 127) throw new Error("the name and the author are too long");
  return Buffer.concat([Buffer.of((number << 3) | 2, value.length), value]);
}

const [url, name, author] = process.argv.slice(2);
const book = field(1, field(1, name), field(3, author));
const updateMask = field(2, field(1, "author"));
const frame = Buffer.alloc(5);
frame.writeUInt32BE(book.length + updateMask.length, 1);

const session = connect(url);
const call = session.request({
  ":method": "POST",
  ":path": "/example.library.v1.Library/UpdateBook",
  "content-type": "application/grpc",
  te: "trailers",
  "x-goog-request-params": `book.name=${name}`,
});
/** @type {import("node:http2").IncomingHttpHeaders} */
const reply = {};
for (const event of ["response", "trailers"]) call.on(event, (headers) => Object.assign(reply, headers));
call.on("close", () => {
  session.close();
  if (reply["grpc-status"] !== "0") throw new Error(`UpdateBook failed: ${reply["grpc-message"]}`);
});
call.resume().end(Buffer.concat([frame, book, updateMask]));
