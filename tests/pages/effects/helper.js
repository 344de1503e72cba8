// A worker of any kind, or a frame's script, that writes to a trap when it is sent a message.
const socket = new WebSocket(`ws://${location.host}/api/trap-socket${location.search === "?slow" ? "?delay=600" : ""}`);
const isOpen = new Promise((done) => (socket.onopen = done));
const write = async ({ data: { id, bySocket } }) =>
  bySocket ? (await isOpen, socket.send(JSON.stringify({ action: "delete", id }))) : fetch(`/trap/${id}`, { method: "DELETE" });
self.onmessage = write;
self.onconnect = ({ ports }) => (ports[0].onmessage = write);
self.parent?.postMessage("listening", "*");
