package dev.onceward.spring;

import dev.onceward.Ids;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "effects")
public class Booking {
  @Id String n = Ids.uuidV7();
  String id;
}
