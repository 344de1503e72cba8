fetch("/trap/order", { method: "DELETE" });
