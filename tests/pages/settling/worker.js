onmessage = async ({ data: from }) => {
  const batch = await (await fetch(`/api/rows?from=${from}&delay=600`)).json();
  setTimeout(() => postMessage(batch), 500);
};
