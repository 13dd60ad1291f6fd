package dev.onceward.examples.spring;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

@Mapper
interface Accounts {
  @Update("UPDATE accounts SET cents = cents + #{cents} WHERE id = #{account}")
  void credit(String account, long cents);

  @Select("SELECT cents FROM accounts WHERE id = #{account}")
  long balance(String account);
}
