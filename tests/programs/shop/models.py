from django.db import models


class Order(models.Model):
    customer = models.CharField(max_length=40)
    reference = models.CharField(max_length=20)
    status = models.CharField(max_length=10)
    quantity = models.IntegerField()
    paid = models.BooleanField()
