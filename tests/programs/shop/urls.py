from django.contrib import admin
from django.urls import path

from shop.models import Order

admin.site.register(
    Order,
    list_display=["customer", "reference", "status", "quantity", "paid"],
    list_editable=["quantity"],
    list_filter=["status", "paid"],
    search_fields=["customer"],
    ordering=["id"],
)
urlpatterns = [path("admin/", admin.site.urls)]
